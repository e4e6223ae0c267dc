package dev.pgleap.catalog;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How an archive's tables descend from one another, as partitions or by inheritance. */
public final class TableHierarchy {
  private final Catalog catalog;
  private final Toc toc;
  private final Map<Integer, TocEntry> partitionParents = new HashMap<>();
  private final Map<Integer, List<TocEntry>> partitions = new HashMap<>();
  private final Map<Integer, List<TocEntry>> heirs = new HashMap<>();

  /** Of either kind, since a command on a parent reaches both. */
  private final Map<Integer, List<TocEntry>> parents = new HashMap<>();

  TableHierarchy(Catalog catalog) {
    this.catalog = catalog;
    toc = catalog.toc();
    for (TocEntry table : toc.entries()) {
      if (Catalog.isTable(table)) {
        for (ObjectName name : parentNames(table)) {
          addParent(table, catalog.find(name));
        }
      }
    }
  }

  /** The tables that a table is created under: by INHERITS, or in old archives PARTITION OF. */
  public List<ObjectName> inheritsFrom(TocEntry table) {
    if (!table.definition().contains("INHERITS") && !table.definition().contains("PARTITION OF")) {
      return List.of();
    }
    SqlText sql = SqlText.of(toc, table);
    int list = Math.max(sql.after("inherits", "("), sql.after("partition", "of"));
    return sql.nameList(list).stream().map(at -> sql.relation(at, table)).toList();
  }

  /** The statement that attaches a partition; before PostgreSQL 14 its definition has that. */
  public @Nullable SqlText attachment(TocEntry table) {
    TocEntry holder = table;
    for (TocEntry part : catalog.parts(table)) {
      holder = part.kind() == EntryKind.TABLE_ATTACH ? part : holder;
    }
    if (!holder.definition().contains("ATTACH PARTITION")) {
      return null;
    }
    return SqlText.of(toc, holder).statements().stream()
        .filter(sql -> sql.after("attach", "partition") >= 0)
        .findFirst()
        .orElse(null);
  }

  /** The table that a partition is attached to, which the archive need not have. */
  public @Nullable ObjectName attachedTo(TocEntry table) {
    SqlText sql = attachment(table);
    return sql == null ? null : sql.relation(sql.after("only"), table);
  }

  /** The direct parents of either kind, which the archive need not have. */
  public List<ObjectName> parentNames(TocEntry table) {
    ObjectName attachedTo = attachedTo(table);
    return attachedTo == null ? inheritsFrom(table) : List.of(attachedTo);
  }

  /** The table that a partition is attached to, that one's parent, and so on. */
  public Set<ObjectName> tablesAbove(TocEntry partition) {
    Set<ObjectName> above = new LinkedHashSet<>();
    for (TocEntry table = partition; table != null; ) {
      ObjectName parent = attachedTo(table);
      table = parent != null && above.add(parent) ? catalog.find(parent) : null;
    }
    return above;
  }

  /** The partitioned table of the archive that this one is a partition of. */
  public @Nullable TocEntry partitionParent(TocEntry table) {
    return partitionParents.get(table.dumpId());
  }

  /** The table, then its partitions at every level, parents before their own. */
  public List<TocEntry> withPartitions(TocEntry table) {
    return reachable(table, partitions);
  }

  /** The tables that name this one in their INHERITS clause. */
  public List<TocEntry> heirs(TocEntry table) {
    return heirs.getOrDefault(table.dumpId(), List.of());
  }

  /** Parents of either kind, their parents and so on, each once. */
  public List<TocEntry> ancestors(TocEntry table) {
    List<TocEntry> line = reachable(table, parents);
    return line.subList(1, line.size());
  }

  /** The tables directly below it, of either kind. */
  public List<TocEntry> children(TocEntry table) {
    return partitions.getOrDefault(table.dumpId(), heirs(table));
  }

  public boolean hasChildren(TocEntry table) {
    return partitions.containsKey(table.dumpId()) || heirs.containsKey(table.dumpId());
  }

  /** A partitioned table that was dumped alone would otherwise pass for an empty one. */
  public void warnIfDumpedAlone(TocEntry table, MessageListener messages) {
    if (Catalog.isTable(table) && Catalog.isPartitioned(table) && !hasChildren(table)) {
      messages.report(
          Message.warning(
              "the archive has no partitions of %s, and so no rows of it"
                  .formatted(TableNames.typeable(toc, table)),
              "pg_dump -t leaves partitions out; --table-and-children takes them along"));
    }
  }

  private void addParent(TocEntry table, @Nullable TocEntry parent) {
    if (parent == null || !Catalog.isTable(parent)) {
      return;
    }
    boolean isPartition = Catalog.isPartitioned(parent);
    if (isPartition) {
      partitionParents.put(table.dumpId(), parent);
    }
    (isPartition ? partitions : heirs)
        .computeIfAbsent(parent.dumpId(), id -> new ArrayList<>())
        .add(table);
    parents.computeIfAbsent(table.dumpId(), id -> new ArrayList<>(1)).add(parent);
  }

  /** The start, then all that the links lead to, each once and the nearest first. */
  private static List<TocEntry> reachable(
      TocEntry start, Map<Integer, List<TocEntry>> linksByDumpId) {
    List<TocEntry> found = new ArrayList<>(List.of(start));
    Set<Integer> seen = new HashSet<>(Set.of(start.dumpId()));
    for (int next = 0; next < found.size(); next++) {
      for (TocEntry linked : linksByDumpId.getOrDefault(found.get(next).dumpId(), List.of())) {
        if (seen.add(linked.dumpId())) {
          found.add(linked);
        }
      }
    }
    return found;
  }
}
