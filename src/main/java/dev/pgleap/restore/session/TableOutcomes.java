package dev.pgleap.restore.session;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What this restore has done to each table so far. Safe to share between jobs. */
public final class TableOutcomes {
  private final Supplier<Catalog> archive;
  private final Set<Integer> created = ConcurrentHashMap.newKeySet();
  private final Set<Integer> failed = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Long> loadedBytes = new ConcurrentHashMap<>();

  public TableOutcomes(Supplier<Catalog> archive) {
    this.archive = archive;
  }

  /** Takes the outcome of any entry's definition, and keeps those of tables. */
  public void defined(TocEntry entry, boolean itWasCreated, boolean withoutErrors) {
    if (entry.kind() == EntryKind.TABLE && itWasCreated) {
      created.add(entry.dumpId());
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

  public boolean failedTableOf(TocEntry data) {
    return !data.dependencies().isEmpty() && failed.contains(data.dependencies().get(0));
  }

  /** The COPY text in the largest table that an entry works on; huge if that is unknown. */
  public long bytesUnder(TocEntry entry) {
    Catalog catalog = archive.get();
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
