package dev.pgleap.codec;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.pgleap.io.RunsStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** Zstandard frames. The library refuses windows above 128 MB, the most that pg_dump asks for. */
final class ZstdDecoder implements Decoder {
  private final ZstdDecompressCtx context = new ZstdDecompressCtx();
  private boolean insideFrame;
  private boolean outputPending;

  @Override
  public boolean decode(RunsStream in, ByteBuffer out) throws IOException, DataFormatException {
    // Also at the start, because an empty large object is stored as no frame at all.
    if (!insideFrame && in.available() == 0) {
      return false;
    }
    try {
      insideFrame = !context.decompressDirectByteBufferStream(out, in.run(!outputPending));
    } catch (ZstdException e) {
      throw new DataFormatException(e.getMessage());
    }
    outputPending = insideFrame && !out.hasRemaining();
    return true;
  }

  @Override
  public void reset() {
    context.reset();
    insideFrame = false;
    outputPending = false;
  }

  @Override
  public void free() {
    context.close();
  }
}
