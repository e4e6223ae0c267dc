package dev.pgleap.catalog;

import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values by dump ID, at four bytes for each entry of the archive, where a hash map takes fifty. */
public final class EntryMap<V> {
  private final Toc toc;
  private final List<@Nullable V> archived;
  private final Map<Integer, V> derived = new HashMap<>();

  public EntryMap(Toc toc) {
    this.toc = toc;
    archived = new ArrayList<>(Collections.nCopies(toc.entries().size(), null));
  }

  public @Nullable V get(TocEntry entry) {
    int index = toc.indexOf(entry.dumpId());
    return index < 0 ? derived.get(entry.dumpId()) : archived.get(index);
  }

  public void put(TocEntry entry, V value) {
    int index = toc.indexOf(entry.dumpId());
    if (index < 0) {
      derived.put(entry.dumpId(), value);
    } else {
      archived.set(index, value);
    }
  }
}
