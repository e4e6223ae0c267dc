package dev.pgleap.archive;

import java.nio.ByteBuffer;
import java.util.zip.Adler32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * What a custom archive calls gzip: one zlib stream, with an Adler-32 at its end. zlib would spend
 * a tenth of its time on that sum, so it gets the bare data and the JVM's vector code does the sum.
 */
final class ZlibDecoder implements Decoder {
  /** Of the header's bits: the method, a window above 32 kB, and a preset dictionary. */
  private static final int FIXED_HEADER_BITS = 0x8f20;

  private static final int PLAIN_DEFLATE = 0x0800;
  private static final int HEADER_DIVISOR = 31;

  private final Inflater inflater = new Inflater(true);
  private final Adler32 sum = new Adler32();
  private final ByteBuffer header = ByteBuffer.allocate(Short.BYTES);
  private final ByteBuffer trailer = ByteBuffer.allocate(Integer.BYTES);

  @Override
  public boolean decode(ByteBuffer in, ByteBuffer out) throws DataFormatException {
    if (!trailer.hasRemaining()) {
      throw new DataFormatException("bytes follow the end of the compressed stream");
    }
    if (!fill(header, in)) {
      return false;
    }
    int bits = header.getChar(0);
    if ((bits & FIXED_HEADER_BITS) != PLAIN_DEFLATE || bits % HEADER_DIVISOR != 0) {
      throw new DataFormatException("incorrect header check");
    }
    if (!inflater.finished()) {
      int start = out.position();
      inflater.setInput(in);
      sum.update(out.slice(start, inflater.inflate(out)));
    }
    if (!inflater.finished() || !fill(trailer, in)) {
      return false;
    }
    if (trailer.getInt(0) != (int) sum.getValue()) {
      throw new DataFormatException("incorrect data check");
    }
    return true;
  }

  /** Returns whether the field, which may straddle chunks, is whole by now. */
  private static boolean fill(ByteBuffer field, ByteBuffer in) {
    while (field.hasRemaining() && in.hasRemaining()) {
      field.put(in.get());
    }
    return !field.hasRemaining();
  }

  @Override
  public void reset() {
    inflater.reset();
    sum.reset();
    header.clear();
    trailer.clear();
  }

  @Override
  public void free() {
    inflater.end();
  }
}
