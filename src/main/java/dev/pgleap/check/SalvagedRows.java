package dev.pgleap.check;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.RowScanner;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A table's text up to its first damage, always well formed: whole COPY rows or INSERT statements,
 * then pg_dump's ending. Damage, also in finding the data, ends the stream instead of failing it.
 */
public final class SalvagedRows implements ByteRuns {
  private final ReadSession session;
  private final TocEntry entry;
  private final RowScanner scanner;
  private @Nullable WholeRows rows;
  private @Nullable FoundDamage damage;
  private boolean ended;

  /** Reads nothing yet. The entry must be a {@code TABLE DATA}. */
  public SalvagedRows(ReadSession session, TocEntry entry) {
    this.session = session;
    this.entry = entry;
    this.scanner = RowChecks.scannerFor(session.toc(), entry);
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
      ByteBuffer run = rows.next();
      if (run != null) {
        return run;
      }
    } catch (CorruptArchiveException e) {
      damage = FoundDamage.in(session.toc(), entry, e, scanner.rows());
    }
    ended = true;
    return ByteBuffer.wrap(scanner.ending().getBytes(Encoding.RAW));
  }

  /** Once the stream has ended: what cut it short, with the number of rows kept; else null. */
  public @Nullable FoundDamage damage() {
    return damage;
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
    }
  }
}
