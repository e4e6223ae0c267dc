package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The partition trees of an archive, and each table's data entry. */
public final class Partitions {
  private final Toc toc;
  private final Map<Integer, TocEntry> parents = new HashMap<>();
  private final Map<Integer, List<TocEntry>> children = new HashMap<>();
  private final Map<Integer, TocEntry> data = new HashMap<>();

  public Partitions(Toc toc) {
    this.toc = toc;
    for (TocEntry entry : toc.entries()) {
      switch (entry.kind()) {
        case TABLE_DATA -> {
          if (!entry.dependencies().isEmpty()) {
            data.put(entry.dependencies().get(0), entry);
          }
        }
        case TABLE_ATTACH -> attach(entry);
        case TABLE, FOREIGN_TABLE -> attachInline(entry);
        default -> {}
      }
    }
  }

  public static boolean isTable(TocEntry entry) {
    return entry.kind() == EntryKind.TABLE || entry.kind() == EntryKind.FOREIGN_TABLE;
  }

  /** Whether the table is partitioned, and so has no rows of its own. */
  public static boolean isPartitioned(TocEntry table) {
    return table.partitioned() || table.definition().contains("\nPARTITION BY ");
  }

  /** The partitioned table that this one is attached to. */
  public @Nullable TocEntry parent(TocEntry table) {
    return parents.get(table.dumpId());
  }

  /** The table, then its partitions at every level, parents before their own. */
  public List<TocEntry> tree(TocEntry table) {
    return reachable(table, children);
  }

  /** The tables that name this one in their INHERITS clause. */
  public List<TocEntry> heirs(TocEntry table) {
    List<TocEntry> heirs = new ArrayList<>();
    for (TocEntry other : toc.entries()) {
      if (isTable(other) && other.dependencies().contains(table.dumpId())) {
        SqlText sql = SqlText.of(toc, other);
        if (sql.nameList(sql.after("inherits", "(")).stream()
            .anyMatch(at -> sql.relation(at, other).equals(Anatomy.relationName(table)))) {
          heirs.add(other);
        }
      }
    }
    return heirs;
  }

  /** A partitioned table that was dumped alone would otherwise pass for an empty one. */
  public void warnIfDumpedAlone(TocEntry table, MessageListener messages) {
    if (isTable(table) && isPartitioned(table) && !children.containsKey(table.dumpId())) {
      messages.report(
          Message.warning(
              "the archive has no partitions of %s, and so no rows of it"
                  .formatted(TableNames.typeable(toc, table)),
              "pg_dump -t leaves partitions out; --table-and-children takes them along"));
    }
  }

  /** The table's {@code TABLE DATA} entry; such an entry is its own. */
  public @Nullable TocEntry data(TocEntry table) {
    return table.kind() == EntryKind.TABLE_DATA ? table : data.get(table.dumpId());
  }

  /** The entry is named after the partition, and depends on it and on its parent. */
  private void attach(TocEntry attachment) {
    TocEntry child = null;
    TocEntry parent = null;
    for (TocEntry table : tablesOf(toc, attachment)) {
      if (table.tag().equals(attachment.tag()) && table.label().equals(attachment.label())) {
        child = table;
      } else {
        parent = table;
      }
    }
    if (child != null && parent != null) {
      link(child, parent);
    }
  }

  /** Before PostgreSQL 14 a partition's own definition attached it. */
  private void attachInline(TocEntry table) {
    List<TocEntry> candidates = tablesOf(toc, table);
    if (candidates.isEmpty()) {
      return;
    }
    // By tokens, since which names pg_dump quotes depends on its release and its options.
    SqlText sql = SqlText.of(toc, table);
    int attach = sql.after("attach", "partition");
    int at = attach < 0 ? sql.after("partition", "of") : sql.nameStart(attach - 2);
    ObjectName parent = sql.relation(at, table);
    for (TocEntry candidate : candidates) {
      if (Anatomy.relationName(candidate).equals(parent)) {
        link(table, candidate);
      }
    }
  }

  private void link(TocEntry child, TocEntry parent) {
    if (parents.putIfAbsent(child.dumpId(), parent) == null) {
      children.computeIfAbsent(parent.dumpId(), id -> new ArrayList<>()).add(child);
    }
  }

  /** The start, then all that the links lead to, each once and the nearest first. */
  static List<TocEntry> reachable(TocEntry start, Map<Integer, List<TocEntry>> linksByDumpId) {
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

  /** The tables among an entry's direct dependencies. */
  static List<TocEntry> tablesOf(Toc toc, TocEntry entry) {
    List<TocEntry> tables = new ArrayList<>();
    for (int id : entry.dependencies()) {
      TocEntry dependency = toc.find(id);
      if (dependency != null && isTable(dependency)) {
        tables.add(dependency);
      }
    }
    return tables;
  }
}
