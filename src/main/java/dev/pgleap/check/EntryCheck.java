package dev.pgleap.check;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.LargeObjects;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.EntryData;
import dev.pgleap.sql.RowScanner;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads one entry's data to its end, and keeps what it found. */
final class EntryCheck {
  private final ReadSession session;
  private final TocEntry entry;
  private final BooleanSupplier stopped;
  private long rows;
  private long bytes;
  private @Nullable FoundDamage damage;

  EntryCheck(ReadSession session, TocEntry entry, BooleanSupplier stopped) {
    this.session = session;
    this.entry = entry;
    this.stopped = stopped;
  }

  EntryCheck run() throws IOException {
    requireRunning();
    try {
      switch (entry.kind()) {
        case BLOBS -> checkLargeObjects();
        case TABLE_DATA -> checkRows();
        default -> drain(session.openRows(entry));
      }
    } catch (CorruptArchiveException e) {
      damage = FoundDamage.in(session.toc(), entry, e, rows);
    }
    return this;
  }

  TocEntry entry() {
    return entry;
  }

  /** Sound rows, statements or large objects. */
  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  @Nullable FoundDamage damage() {
    return damage;
  }

  private void checkRows() throws IOException {
    RowScanner scanner = RowChecks.scannerFor(session.toc(), entry);
    try (EntryData text = DecodedAhead.openRows(session, entry)) {
      for (ByteBuffer run; (run = next(text)) != null; ) {
        scanner.scan(run);
        rows = scanner.rows();
        RowChecks.requireSound(scanner, text);
      }
      RowChecks.requireComplete(scanner, text);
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
    requireRunning();
    ByteBuffer run = data.next();
    bytes += run == null ? 0 : run.remaining();
    return run;
  }

  private void requireRunning() throws InterruptedIOException {
    if (stopped.getAsBoolean()) {
      throw new InterruptedIOException("verifying was cancelled");
    }
  }
}
