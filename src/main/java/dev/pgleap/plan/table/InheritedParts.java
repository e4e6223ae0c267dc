package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.Set;

/** Picks or lists what a partition has from tables above it that are not restored with it. */
final class InheritedParts extends TableRule {
  /** Each derived entry gets a dump ID beyond the archive's. */
  private int lastId;

  InheritedParts(Shared shared) {
    super(shared);
    lastId = toc.highestDumpId();
  }

  void pick(TocEntry partition) {
    if (!choice.isTop(partition) || !picked.runs(partition)) {
      return;
    }
    Set<String> constraints = constraintsOf(partition);
    for (ObjectName name : catalog.hierarchy().tablesAbove(partition)) {
      TocEntry above = catalog.find(name);
      if (above == null) {
        return;
      }
      for (TocEntry part : catalog.parts(above)) {
        if (catalog.isUnvalidated(part)) {
          if (constraints.add(key(SqlText.of(toc, part), part))) {
            addOwn(part, above, partition);
          }
        } else if (comesWithAttaching(part)) {
          skipIfAlone(part, partition);
        }
      }
    }
  }

  private static boolean comesWithAttaching(TocEntry part) {
    return switch (part.kind()) {
      case FK_CONSTRAINT, PUBLICATION_TABLE -> true;
      case TRIGGER -> part.definition().contains(" FOR EACH ROW ");
      case SEQUENCE -> Catalog.isIdentity(part);
      default -> false;
    };
  }

  private void addOwn(TocEntry constraint, TocEntry above, TocEntry partition) {
    SqlText sql = SqlText.of(toc, constraint);
    String definition =
        "ALTER %s %s\n    ADD %s"
            .formatted(
                partition.description(),
                Catalog.relationName(partition).sql(),
                sql.sql().substring(sql.get(sql.after("add")).start()));
    TocEntry own =
        constraint.with(
            copy -> {
              copy.dumpId = ++lastId;
              copy.schema = partition.schema();
              copy.tag = partition.tag() + ' ' + catalog.ownName(constraint);
              copy.definition = definition;
              copy.dependencies.replaceAll(id -> id == above.dumpId() ? partition.dumpId() : id);
            });
    picked.addBehind(constraint, own);
  }

  private void skipIfAlone(TocEntry part, TocEntry partition) {
    String reason = "%s has it only while attached".formatted(catalog.describe(partition));
    ObjectName parent = catalog.hierarchy().attachedTo(partition);
    if (choice.isCopied(partition)) {
      omissions.skip(Cause.NOT_COPIED, part, reason + ", and a copy stands alone");
    } else if (parent != null) {
      omissions.skipUnless(Cause.OBJECT_MISSING, Condition.has(parent), part, reason);
    }
  }

  /** A partition may have validated its share of a constraint, which its definition then has. */
  private Set<String> constraintsOf(TocEntry table) {
    Set<String> keys = new HashSet<>();
    SqlText sql = SqlText.of(toc, table);
    int element = 0;
    for (int at = 0; at < sql.size(); at++) {
      int depth = sql.get(at).depth();
      if (depth == 1 && (sql.follows(at, "(") || sql.follows(at, ","))) {
        element = at;
      }
      if (depth == 1 && sql.follows(at, "constraint")) {
        keys.add("check " + sql.get(at).value());
      } else if (depth == 1 && sql.is(at, "not", "null")) {
        boolean namesColumn = element == at || sql.is(element, "constraint");
        keys.add("not null " + sql.get(namesColumn ? at + 2 : element).value());
      }
    }
    catalog.parts(table).stream()
        .filter(catalog::isUnvalidated)
        .forEach(part -> keys.add(key(SqlText.of(toc, part), part)));
    return keys;
  }

  /** The server matches a parent's NOT NULL with a partition's by column, and a check by name. */
  private String key(SqlText sql, TocEntry constraint) {
    return constraint.kind() == EntryKind.CHECK_CONSTRAINT
        ? "check " + catalog.ownName(constraint)
        : "not null " + sql.get(sql.after("not", "null")).value();
  }
}
