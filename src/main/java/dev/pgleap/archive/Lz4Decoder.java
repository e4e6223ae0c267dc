package dev.pgleap.archive;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.util.lz4.LZ4FDecompressOptions;
import org.lwjgl.util.lz4.LZ4Frame;

/** LZ4 frames through the C library, as the Java decoders refuse or crawl on linked blocks. */
final class Lz4Decoder implements Decoder {
  private final PointerBuffer inSize = BufferUtils.createPointerBuffer(1);
  private final PointerBuffer outSize = BufferUtils.createPointerBuffer(1);
  private final LZ4FDecompressOptions options = LZ4FDecompressOptions.create();
  private long context = newContext();
  private boolean insideFrame;

  @Override
  public boolean decode(ByteBuffer in, ByteBuffer out) throws DataFormatException {
    inSize.put(0, in.remaining());
    outSize.put(0, out.remaining());
    long wanted = LZ4Frame.LZ4F_decompress(context, out, outSize, in, inSize, options);
    insideFrame = wanted != 0;
    if (LZ4Frame.LZ4F_isError(wanted)) {
      throw new DataFormatException(LZ4Frame.LZ4F_getErrorName(wanted));
    }
    in.position(in.position() + (int) inSize.get(0));
    out.position(out.position() + (int) outSize.get(0));
    return !insideFrame;
  }

  /** A context is clean after a whole frame; the library's own reset leaves some state behind. */
  @Override
  public void reset() {
    if (insideFrame) {
      long fresh = newContext();
      free();
      context = fresh;
      insideFrame = false;
    }
  }

  @Override
  public void free() {
    LZ4Frame.LZ4F_freeDecompressionContext(context);
  }

  private static long newContext() {
    PointerBuffer created = BufferUtils.createPointerBuffer(1);
    long status = LZ4Frame.LZ4F_createDecompressionContext(created, LZ4Frame.LZ4F_VERSION);
    if (LZ4Frame.LZ4F_isError(status)) {
      throw new OutOfMemoryError("no memory for an LZ4 decoder");
    }
    return created.get(0);
  }
}
