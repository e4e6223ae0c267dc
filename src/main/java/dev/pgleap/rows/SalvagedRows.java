package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table's text up to its first damage, always well formed: whole COPY rows or INSERT statements,
 * then pg_dump's ending. Damage, also in finding the data, ends the stream instead of failing it.
 */
public final class SalvagedRows implements ByteRuns {
  private final ReadSession session;
  private final TocEntry entry;
  private final RowScanner scanner;
  private final long mostRows;
  private final Consumer<FoundDamage> onDamage;
  private @Nullable WholeRows rows;
  private boolean ended;

  /**
   * Reads nothing yet. The entry must be a {@code TABLE DATA}.
   *
   * @param mostRows ends COPY text after so many rows, without reading on to any damage
   * @param onDamage learns what cut the text short, and the number of rows kept
   */
  public SalvagedRows(
      ReadSession session, TocEntry entry, long mostRows, Consumer<FoundDamage> onDamage) {
    this.session = session;
    this.entry = entry;
    this.scanner = RowScanner.of(session.toc(), entry);
    this.mostRows = mostRows;
    this.onDamage = onDamage;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (ended) {
      return null;
    }
    try {
      if (rows == null) {
        rows = new WholeRows(session.openRows(entry), scanner);
      }
      ByteBuffer run = scanner.rows() < mostRows ? rows.next() : null;
      if (run != null) {
        for (long surplus = scanner.rows() - mostRows; surplus > 0; surplus--) {
          run.limit(CopyScanner.afterLastRow(run, run.position(), run.limit() - 1));
        }
        return run;
      }
    } catch (CorruptArchiveException e) {
      onDamage.accept(FoundDamage.in(session.toc(), entry, e, scanner.rows()));
    }
    ended = true;
    return ByteBuffer.wrap(scanner.ending().getBytes(Encoding.RAW));
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
    }
  }
}
