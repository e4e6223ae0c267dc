package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.LargeObjects;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.EntryData;
import dev.pgleap.progress.Stop;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads one entry's data to its end, and keeps what it found. */
public final class EntryCheck {
  private final ReadSession session;
  private final TocEntry entry;
  private final Stop stop;
  private long rows;
  private long bytes;
  private @Nullable FoundDamage damage;

  EntryCheck(ReadSession session, TocEntry entry, Stop stop) {
    this.session = session;
    this.entry = entry;
    this.stop = stop;
  }

  void run() throws IOException {
    stop.check();
    try {
      switch (entry.kind()) {
        case BLOBS -> checkLargeObjects();
        case TABLE_DATA -> checkRows();
        default -> drain(session.openRows(entry));
      }
    } catch (CorruptArchiveException e) {
      damage = FoundDamage.in(session.toc(), entry, e, rows);
    }
  }

  public TocEntry entry() {
    return entry;
  }

  /** Sound rows, statements or large objects. */
  public long rows() {
    return rows;
  }

  public long bytes() {
    return bytes;
  }

  public @Nullable FoundDamage damage() {
    return damage;
  }

  private void checkRows() throws IOException {
    RowScanner scanner = RowScanner.of(session.toc(), entry);
    try (EntryData text = session.openRowsAhead(entry, 0)) {
      for (ByteBuffer run; (run = next(text)) != null; ) {
        scanner.scan(run);
        rows = scanner.rows();
        scanner.requireSound(text);
      }
      scanner.requireComplete(text);
    }
  }

  private void checkLargeObjects() throws IOException {
    try (LargeObjects objects = session.openLargeObjects(entry)) {
      for (; objects.nextOid() != 0; rows++) {
        drain(objects.contents());
      }
    }
  }

  private void drain(ByteRuns data) throws IOException {
    try (data) {
      while (next(data) != null) {
        // Reaching the end is the check.
      }
    }
  }

  private @Nullable ByteBuffer next(ByteRuns data) throws IOException {
    stop.check();
    ByteBuffer run = data.next();
    bytes += run == null ? 0 : run.remaining();
    return run;
  }
}
