package dev.pgleap.plan;

import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which tables an entry works on, and how tables descend from one another. Partitions and
 * inheritance children count alike, since a command on the parent reaches both.
 */
public final class TableFamilies {
  private final Toc toc;
  private final Partitions partitions;
  private final Map<Integer, List<TocEntry>> parents = new HashMap<>();
  private final Set<Integer> withChildren = new HashSet<>();
  private final Set<Integer> ordered = new HashSet<>();

  public TableFamilies(Toc toc) {
    this.toc = toc;
    partitions = new Partitions(toc);
    for (TocEntry entry : toc.entries()) {
      if (Partitions.isTable(entry)) {
        noteParents(entry);
      } else if (dependsOnRowOrder(entry)) {
        tablesOf(entry).forEach(table -> ordered.add(table.dumpId()));
      }
    }
  }

  /** The tables that the entry depends on, itself or through one of their indexes or the like. */
  public List<TocEntry> tablesOf(TocEntry entry) {
    List<TocEntry> tables = Partitions.tablesOf(toc, entry);
    for (int id : entry.dependencies()) {
      TocEntry dependency = toc.find(id);
      if (dependency != null && belongsToTable(dependency)) {
        tables.addAll(Partitions.tablesOf(toc, dependency));
      }
    }
    return tables;
  }

  /** Parents, their parents and so on, each once. */
  public List<TocEntry> ancestors(TocEntry table) {
    List<TocEntry> line = Partitions.reachable(table, parents);
    return line.subList(1, line.size());
  }

  public boolean hasChildren(TocEntry table) {
    return withChildren.contains(table.dumpId());
  }

  public @Nullable TocEntry data(TocEntry table) {
    return partitions.data(table);
  }

  /** Whether the data entry's table is clustered or has a BRIN index. */
  public boolean rowOrderMatters(TocEntry data) {
    return data.dependencies().stream().anyMatch(ordered::contains);
  }

  private void noteParents(TocEntry table) {
    List<TocEntry> above = Partitions.tablesOf(toc, table);
    TocEntry partitioned = partitions.parent(table);
    if (partitioned != null) {
      above.add(partitioned);
    }
    if (!above.isEmpty()) {
      parents.put(table.dumpId(), above);
      above.forEach(parent -> withChildren.add(parent.dumpId()));
    }
  }

  private static boolean dependsOnRowOrder(TocEntry entry) {
    String sql = entry.definition();
    return (entry.kind() == EntryKind.INDEX || entry.kind() == EntryKind.CONSTRAINT)
        && (sql.contains(" CLUSTER ON ")
            || sql.contains(" USING brin ")
            || sql.contains(" USING \"brin\" "));
  }

  private static boolean belongsToTable(TocEntry entry) {
    return switch (entry.kind()) {
      case INDEX, CONSTRAINT, CHECK_CONSTRAINT, FK_CONSTRAINT, TRIGGER, RULE, POLICY, STATISTICS ->
          true;
      default -> false;
    };
  }
}
