package dev.pgleap.format;

import dev.pgleap.io.EntryData;
import dev.pgleap.io.FilteredData;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a table's text ends as pg_dump ends it. In an uncompressed member file nothing else
 * shows that it was cut short.
 */
final class EndMarkerCheck extends FilteredData {
  private static final long COPY_END = '\n' << 16 | '\\' << 8 | '.';
  private static final long INSERT_END = ';' << 24 | '\n' << 16 | '\n' << 8 | '\n';
  private static final long CONVERTED_END = '\r' << 24 | '\n' << 16 | '\r' << 8 | '\n';

  /** The state of {@link #last} before any byte: as if a statement and its line had just ended. */
  private static final long START = ';' << 8 | '\n';

  private final boolean copy;

  /** The last eight bytes, the latest one lowest. */
  private long last = START;

  private EndMarkerCheck(EntryData text, boolean copy) {
    super(text);
    this.copy = copy;
  }

  static EntryData around(EntryData text, TocEntry entry) {
    return entry.kind() == EntryKind.TABLE_DATA
        ? new EndMarkerCheck(text, !entry.copyStatement().isEmpty())
        : text;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    ByteBuffer run = source.next();
    if (run != null) {
      for (int at = Math.max(run.position(), run.limit() - Long.BYTES); at < run.limit(); at++) {
        last = last << 8 | (run.get(at) & 0xff);
      }
    } else if ((last & 0xffffffffL) == CONVERTED_END) {
      throw damaged("its line feeds were changed to CRLF, as git's autocrlf does");
    } else if (copy && !endsCopy()) {
      throw damaged("the rows stop without COPY's end marker, so some are missing");
    } else if (!copy && (last & 0xffffffffL) != INSERT_END) {
      throw damaged("the INSERT statements stop short, so some are missing");
    }
    return run;
  }

  /** pg_dump puts three line feeds after the marker; one is enough for the server. */
  private boolean endsCopy() {
    long bytes = last;
    while ((bytes & 0xff) == '\n') {
      bytes >>>= 8;
    }
    return bytes != last && (bytes & 0xffffff) == COPY_END;
  }
}
