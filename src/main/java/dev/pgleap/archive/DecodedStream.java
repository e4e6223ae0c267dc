package dev.pgleap.archive;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.BufferPool;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.jspecify.annotations.Nullable;

/** Decodes the file formats whose libraries come as streams. */
final class DecodedStream extends Decoded {
  /** Enough for {@code xz -9}, whose dictionary is 64 MB. */
  private static final int XZ_LIMIT_KB = 100 << 10;

  private static final int SMALLEST_READ = 2 << 10;
  private static final int LARGEST_READ = 128 << 10;

  private @Nullable InputStream decoded;

  /** Grows with use, as most member files are tiny. */
  private byte[] transfer = new byte[SMALLEST_READ];

  DecodedStream(EntryData stored, Codec codec, BufferPool buffers) {
    super(stored, codec, buffers);
  }

  @Override
  boolean decodeInto(ByteBuffer out) throws IOException {
    int count = read(Math.min(transfer.length, out.remaining()));
    if (count > 0) {
      out.put(transfer, 0, count);
    }
    if (count == transfer.length && count < LARGEST_READ) {
      transfer = new byte[2 * count];
    }
    return count >= 0;
  }

  private int read(int most) throws IOException {
    try {
      if (decoded == null) {
        decoded = open(new RunsStream(stored));
      }
      return decoded.read(transfer, 0, most);
    } catch (PgleapException | InterruptedIOException e) {
      throw e;
    } catch (EOFException e) {
      throw cutShort();
    } catch (IOException | IndexOutOfBoundsException e) {
      // The bzip2 decoder runs off its tables on some damaged input.
      throw undecodable(e);
    }
  }

  private InputStream open(InputStream in) throws IOException {
    return codec == Codec.GZIP
        ? new GZIPInputStream(in, 32 << 10)
        : new CompressorStreamFactory(true, XZ_LIMIT_KB)
            .createCompressorInputStream(codec.label, in);
  }

  @Override
  void release() throws IOException {
    if (decoded != null) {
      decoded.close();
    }
  }
}
