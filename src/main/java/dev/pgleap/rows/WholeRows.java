package dev.pgleap.rows;

import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.EntryData;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Regroups a table's text so that each run is one or more whole, sound rows, of any size. All rows
 * before damage are passed on before it is thrown; the ending after the last row is left out. The
 * runs are little-endian.
 */
public final class WholeRows implements ByteRuns {
  /** The server builds each row in less than 1 GB; conversion to UTF-8 may add to that. */
  private static final long MAX_ROW_BYTES = 2000L << 20;

  private final EntryData text;
  private final RowScanner scanner;
  private final RowBuffer held = new RowBuffer();

  /** What follows the last whole row in the current run of {@link #text}. */
  private ByteBuffer rest = ByteBuffer.allocate(0);

  public WholeRows(EntryData text, RowScanner scanner) {
    this.text = text;
    this.scanner = scanner;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    held.clear();
    while (true) {
      scanner.requireSound(text);
      held.append(rest, rest.limit());
      if (held.size() > MAX_ROW_BYTES) {
        throw text.damaged("row " + (scanner.rows() + 1) + " is longer than any row can be");
      }
      ByteBuffer run = text.next();
      if (run == null) {
        scanner.requireComplete(text);
        return null;
      }
      rest = run;
      int soundEnd = scanner.scan(run);
      if (soundEnd >= 0) {
        held.append(run, soundEnd);
        return held.contents();
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (text) {
      held.close();
    }
  }
}
