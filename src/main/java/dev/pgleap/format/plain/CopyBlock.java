package dev.pgleap.format.plain;

import dev.pgleap.io.ByteRuns;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A table's rows with line feeds for line ends, and the end marker unless they are cut short. */
final class CopyBlock extends RangeBlock {
  private final ByteRuns rest;
  private boolean crlf;
  private boolean begun;
  private ByteBuffer converted = ByteBuffer.allocate(0);
  private boolean ended;

  CopyBlock(Source source, Range range, boolean crlf) throws IOException {
    super(source, range);
    this.crlf = crlf;
    rest = source.text().restOf(range);
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    while (!ended) {
      ByteBuffer run = stored();
      if (run == null) {
        ended = true;
        return range.whole() ? ByteBuffer.wrap("\\.\n\n\n".getBytes(Encoding.RAW)) : null;
      }
      // An editor may have given one table other line ends than the file has.
      for (int at = run.position(); !begun && !crlf && at < run.limit(); at++) {
        crlf = run.get(at) == '\r';
      }
      begun = true;
      run = crlf ? withoutCarriageReturns(run) : run;
      if (run.hasRemaining()) {
        return run;
      }
    }
    return null;
  }

  private @Nullable ByteBuffer stored() throws IOException {
    if (remaining() > 0) {
      ByteBuffer run = cursor.nextRun(remaining());
      if (run == null) {
        throw damaged("the file has changed since it was opened");
      }
      return run;
    }
    ByteBuffer run = rest.next();
    count(run == null ? 0 : run.remaining());
    return run;
  }

  /** A value's own carriage return is always escaped. */
  private ByteBuffer withoutCarriageReturns(ByteBuffer run) {
    if (converted.capacity() < run.remaining()) {
      converted = ByteBuffer.allocate(run.remaining());
    }
    converted.clear();
    for (int at = run.position(); at < run.limit(); at++) {
      if (run.get(at) != '\r') {
        converted.put(run.get(at));
      }
    }
    return converted.flip();
  }
}
