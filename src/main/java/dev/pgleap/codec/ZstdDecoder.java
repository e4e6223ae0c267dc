package dev.pgleap.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.RunsStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** Zstandard frames. The window lies outside the heap, and takes memory only as it fills. */
final class ZstdDecoder implements Decoder {
  /** 128 MB: the most that pg_dump asks for, and zstd's own default limit. */
  private static final int USUAL_WINDOW_BITS = 27;

  private static final int LARGEST_WINDOW_BITS = 31;

  private final int windowBits;
  private final ZstdDecompressCtx context = new ZstdDecompressCtx();
  private boolean insideFrame;
  private boolean outputPending;

  ZstdDecoder(Codec codec) {
    boolean widened = codec == Codec.ZSTD_LONG && allowLargestWindow();
    windowBits = widened ? LARGEST_WINDOW_BITS : USUAL_WINDOW_BITS;
  }

  /** The zstd-jni that Spark 4.0 brings cannot, and stays at the usual limit. */
  private boolean allowLargestWindow() {
    try {
      context.setLongMax(LARGEST_WINDOW_BITS);
      return true;
    } catch (NoSuchMethodError older) {
      return false;
    }
  }

  @Override
  public boolean decode(RunsStream in, ByteBuffer out) throws IOException, DataFormatException {
    // Also at the start, because an empty large object is stored as no frame at all.
    if (!insideFrame && in.available() == 0) {
      return false;
    }
    try {
      insideFrame = !context.decompressDirectByteBufferStream(out, in.run(!outputPending));
    } catch (ZstdException e) {
      long code = Math.abs(e.getErrorCode());
      if (code == Zstd.errMemoryAllocation()) {
        throw new PgleapException(
            "there is not enough memory for the window of the zstd data",
            "allow the process more memory, or decompress the file where there is more",
            e);
      }
      throw new DataFormatException(
          code == Zstd.errFrameParameterWindowTooLarge()
              ? "its window is above %s MB; if the file was compressed again with --long, undo that with zstd -d --long=31"
                  .formatted(1 << (windowBits - 20))
              : e.getMessage());
    }
    outputPending = insideFrame && !out.hasRemaining();
    return true;
  }

  @Override
  public void reset() {
    context.reset();
    if (windowBits == LARGEST_WINDOW_BITS) {
      allowLargestWindow();
    }
    insideFrame = false;
    outputPending = false;
  }

  @Override
  public void free() {
    context.close();
  }
}
