package dev.pgleap.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.FilteredData;
import dev.pgleap.io.RunsStream;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import org.jspecify.annotations.Nullable;

/**
 * Converts an entry's text to UTF-8. Unlike a Reader it passes on everything before an invalid byte
 * or damage, so that the failing row can be named and the rows before it salvaged.
 */
public final class Utf8Text extends FilteredData {
  public static final String RAW_BYTES_HINT =
      "a script keeps the bytes as they are: pgleap -a -t TABLE -f FILE ARCHIVE";

  private static final int CHARS = 32 << 10;

  private final RunsStream stream;
  private final CharsetDecoder decoder;
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private final ByteBuffer in = ByteBuffer.allocate(CHARS).flip();
  private final CharBuffer chars = CharBuffer.allocate(CHARS);
  private final ByteBuffer out = ByteBuffer.allocate(3 * CHARS);

  public Utf8Text(EntryData text, Charset charset) {
    super(text);
    this.stream = new RunsStream(text);
    this.decoder = charset.newDecoder();
  }

  /** The encoding must have passed {@link #requireConvertible}. */
  public static EntryData of(EntryData text, Encoding encoding) {
    boolean same = encoding.name().equals(Encoding.UTF8.name());
    return same ? text : new Utf8Text(text, encoding.charset().orElseThrow());
  }

  public static void requireConvertible(String archive, Encoding encoding) throws PgleapException {
    if (encoding.charset().isEmpty()) {
      throw new PgleapException(
          archive + ": cannot convert " + encoding.name() + " to UTF-8", RAW_BYTES_HINT);
    }
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    while (true) {
      CoderResult result = decoder.decode(in, chars.clear(), false);
      if (chars.flip().hasRemaining()) {
        encoder.encode(chars, out.clear(), false);
        return out.flip();
      }
      if (result.isError()) {
        result.throwException();
      }
      int count = stream.read(in.compact().array(), in.position(), in.remaining());
      in.position(in.position() + Math.max(0, count)).flip();
      if (count < 0) {
        return null;
      }
    }
  }
}
