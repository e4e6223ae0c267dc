package dev.pgleap.restore.session;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What this restore has done to each table so far. Safe to share between jobs. */
public final class TableOutcomes {
  private final Set<Integer> created = ConcurrentHashMap.newKeySet();
  private final Set<Integer> failed = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Long> loadedBytes = new ConcurrentHashMap<>();

  /** The tables that could not be created, until somebody has looked for their rows. */
  private final Queue<TocEntry> unexamined = new ConcurrentLinkedQueue<>();

  private final Set<Integer> filled = ConcurrentHashMap.newKeySet();
  private volatile boolean createdAll = true;

  /** Asks the target whether a table has rows. */
  public interface RowCheck {
    boolean hasRows(TocEntry table) throws IOException;
  }

  /** Takes the outcome of any entry's definition, and keeps those of tables. */
  public void defined(TocEntry entry, boolean itWasCreated, boolean withoutErrors) {
    if (entry.kind() == EntryKind.TABLE && itWasCreated) {
      created.add(entry.dumpId());
    } else if (entry.kind() == EntryKind.TABLE) {
      unexamined.add(entry);
      createdAll = false;
    }
    if (entry.kind() == EntryKind.TABLE && !withoutErrors) {
      failed.add(entry.dumpId());
    }
  }

  public void loaded(TocEntry data, long bytes) {
    loadedBytes.put(data.dumpId(), bytes);
  }

  public boolean createdTableOf(TocEntry data) {
    return !data.dependencies().isEmpty() && created.contains(data.dependencies().get(0));
  }

  /** Whether no table so far has failed to be created. */
  public boolean createdAll() {
    return createdAll;
  }

  /**
   * Whether the table could not be created and had rows. The first call looks at all such tables,
   * before rows routed through a parent can reach any.
   */
  public synchronized boolean wasFilled(TocEntry table, RowCheck check) throws IOException {
    for (TocEntry next; (next = unexamined.poll()) != null; ) {
      if (check.hasRows(next)) {
        filled.add(next.dumpId());
      }
    }
    return filled.contains(table.dumpId());
  }

  public boolean failedTableOf(TocEntry data) {
    return !data.dependencies().isEmpty() && failed.contains(data.dependencies().get(0));
  }

  /** The COPY text in the largest table that an entry works on; huge if that is unknown. */
  public long bytesUnder(TocEntry entry, Catalog catalog) {
    long largest = 0;
    for (TocEntry table : catalog.tablesUsedBy(entry)) {
      TocEntry data = catalog.data(table);
      if (data != null) {
        largest = Math.max(largest, loadedBytes.getOrDefault(data.dumpId(), Long.MAX_VALUE));
      } else if (!created.contains(table.dumpId()) || catalog.hierarchy().hasChildren(table)) {
        return Long.MAX_VALUE;
      }
    }
    return largest;
  }
}
