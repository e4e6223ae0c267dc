package dev.pgleap.codec;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.RunsStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.apache.commons.compress.MemoryLimitException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.jspecify.annotations.Nullable;

/** xz and bzip2, whose libraries come as streams. */
final class StreamDecoder implements Decoder {
  /** Enough for {@code xz -9}, whose dictionary is 64 MB. */
  private static final int XZ_LIMIT_KB = 100 << 10;

  private final CompressorStreamFactory library = new CompressorStreamFactory(true, XZ_LIMIT_KB);
  private final byte[] transfer = new byte[16 << 10];
  private final Codec codec;
  private @Nullable InputStream decoded;

  StreamDecoder(Codec codec) {
    this.codec = codec;
  }

  @Override
  public boolean decode(RunsStream in, ByteBuffer out) throws IOException, DataFormatException {
    try {
      if (decoded == null) {
        decoded = library.createCompressorInputStream(codec.label, in);
      }
      int count = decoded.read(transfer, 0, Math.min(transfer.length, out.remaining()));
      out.put(transfer, 0, Math.max(count, 0));
      return count >= 0;
    } catch (PgleapException | InterruptedIOException | EOFException e) {
      throw e;
    } catch (IOException | IndexOutOfBoundsException e) {
      if (e instanceof MemoryLimitException || e.getCause() instanceof MemoryLimitException) {
        throw new PgleapException(
            "the xz data needs more than " + (XZ_LIMIT_KB >> 10) + " MB of memory",
            "decompress it with xz -dc, into a file or a pipe to pgleap",
            e);
      }
      // The bzip2 decoder runs off its tables on some damaged input.
      throw new DataFormatException(e.getMessage());
    }
  }

  @Override
  public void reset() {
    decoded = null;
  }
}
