package dev.pgleap.archive;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** Zstandard frames. The library refuses windows above 128 MB, the most that pg_dump asks for. */
final class ZstdDecoder implements Decoder {
  private final ZstdDecompressCtx context = new ZstdDecompressCtx();

  @Override
  public boolean decode(ByteBuffer in, ByteBuffer out) throws DataFormatException {
    try {
      return context.decompressDirectByteBufferStream(out, in);
    } catch (ZstdException e) {
      throw new DataFormatException(e.getMessage());
    }
  }

  @Override
  public void reset() {
    context.reset();
  }

  @Override
  public void free() {
    context.close();
  }
}
