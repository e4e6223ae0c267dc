package dev.pgleap.plan.table;

import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.Set;

/** Picks or lists what a partition has from tables above it that are not restored with it. */
final class InheritedParts {
  private final Toc toc;
  private final Anatomy anatomy;
  private final TableChoice choice;
  private final Picks picks;
  private final Omissions omissions;
  private final Entries madeUp;

  InheritedParts(
      Toc toc,
      Anatomy anatomy,
      TableChoice choice,
      Picks picks,
      Omissions omissions,
      Entries madeUp) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.choice = choice;
    this.picks = picks;
    this.omissions = omissions;
    this.madeUp = madeUp;
  }

  void pick(TocEntry partition) {
    if (!choice.isTop(partition) || !picks.runs(partition)) {
      return;
    }
    Set<String> constraints = constraintsOf(partition);
    for (ObjectName name : anatomy.tablesAbove(partition)) {
      TocEntry above = anatomy.find(name);
      if (above == null) {
        return;
      }
      for (TocEntry part : anatomy.parts(above)) {
        if (anatomy.isUnvalidated(part)) {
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
      case SEQUENCE -> Anatomy.isIdentity(part);
      default -> false;
    };
  }

  private void addOwn(TocEntry constraint, TocEntry above, TocEntry partition) {
    SqlText sql = SqlText.of(toc, constraint);
    String definition =
        "ALTER %s %s\n    ADD %s"
            .formatted(
                partition.description(),
                Anatomy.relationName(partition).sql(),
                sql.sql().substring(sql.get(sql.after("add")).start()));
    TocEntry own =
        madeUp.inherited(constraint, above, partition, anatomy.ownName(constraint), definition);
    anatomy.addPart(own, partition);
    picks.addBehind(constraint, own);
  }

  private void skipIfAlone(TocEntry part, TocEntry partition) {
    String reason = "%s has it only while attached".formatted(anatomy.describe(partition));
    ObjectName parent = anatomy.attachedTo(partition);
    if (choice.isCopied(partition)) {
      omissions.skip(part, reason + ", and a copy stands alone");
    } else if (parent != null) {
      omissions.skipUnless(Picks.Condition.has(parent), part, reason);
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
    anatomy.parts(table).stream()
        .filter(anatomy::isUnvalidated)
        .forEach(part -> keys.add(key(SqlText.of(toc, part), part)));
    return keys;
  }

  /** The server matches a parent's NOT NULL with a partition's by column, and a check by name. */
  private String key(SqlText sql, TocEntry constraint) {
    return constraint.kind() == EntryKind.CHECK_CONSTRAINT
        ? "check " + anatomy.ownName(constraint)
        : "not null " + sql.get(sql.after("not", "null")).value();
  }
}
