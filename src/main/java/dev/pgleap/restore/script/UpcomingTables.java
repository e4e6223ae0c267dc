package dev.pgleap.restore.script;

import dev.pgleap.api.Compression;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Opens a script's tables in turn. While a large one is written, spare cores decode the next. */
final class UpcomingTables implements Closeable {
  /** Tables that end sooner are not worth a thread, and those behind them are probably alike. */
  static final long LARGE_BYTES = 512 << 10;

  /** Shared by the tables that wait and the one that is being written. */
  private static final int BUDGET_BYTES =
      (int) Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 8);

  private static final int MAX_WAITING = 7;

  private final ArchiveData data;
  private final int mostWaiting;
  private final Deque<TocEntry> unopened = new ArrayDeque<>();
  private final Map<Integer, ByteRuns> waitingByDumpId = new HashMap<>();

  /** A verbose script tells how far the archive has been read, so there nothing is opened early. */
  UpcomingTables(Plan plan, ArchiveData data, boolean verbose) {
    this.data = data;
    ReadSession session = data.session();
    // Without offsets, reaching the next table would read the current one twice.
    boolean reachable = !session.forwardOnly() && !session.mustWalk();
    boolean compressed = plan.toc().header().compression() != Compression.NONE;
    if (reachable && compressed && !verbose && !plan.settings().loading().salvage()) {
      plan.dataEntries().stream()
          .filter(entry -> entry.kind() == EntryKind.TABLE_DATA)
          .filter(entry -> !entry.copyStatement().isEmpty()) // INSERTs may have to be rewritten.
          .forEach(unopened::add);
    }
    mostWaiting = Math.min(Runtime.getRuntime().availableProcessors() - 1, MAX_WAITING);
  }

  ByteRuns open(TocEntry entry) throws IOException {
    ByteRuns early = waitingByDumpId.remove(entry.dumpId());
    if (early != null) {
      return early;
    }
    if (!unopened.isEmpty() && unopened.getFirst().dumpId() == entry.dumpId()) {
      unopened.removeFirst();
    }
    return data.rows(entry);
  }

  /** Does nothing if enough tables are waiting. */
  void startNext() {
    try {
      while (waitingByDumpId.size() < mostWaiting && !unopened.isEmpty()) {
        TocEntry next = unopened.getFirst();
        int headStart = BUDGET_BYTES / (mostWaiting + 1);
        waitingByDumpId.put(next.dumpId(), data.session().openRowsAhead(next, headStart));
        unopened.removeFirst();
      }
    } catch (IOException e) {
      // It comes up again in its turn, after the tables before it have been written.
      unopened.clear();
    }
  }

  @Override
  public void close() throws IOException {
    for (ByteRuns rows : waitingByDumpId.values()) {
      rows.close();
    }
  }
}
