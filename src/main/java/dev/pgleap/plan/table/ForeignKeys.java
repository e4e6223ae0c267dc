package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Picks the foreign keys from and to the restored tables whose other end will be there. */
final class ForeignKeys extends TableRule {
  /** A key to a partitioned table is one to each partition, and is dropped with any of them. */
  private final Set<ObjectName> tablesAbove = new HashSet<>();

  ForeignKeys(Shared shared) {
    super(shared);
  }

  void pick() {
    for (TocEntry member : choice.members()) {
      if (choice.isRestored(member) && choice.isTop(member)) {
        tablesAbove.addAll(catalog.hierarchy().tablesAbove(member));
      }
    }
    toc.entries().stream().filter(e -> e.kind() == EntryKind.FK_CONSTRAINT).forEach(this::consider);
  }

  private void consider(TocEntry key) {
    TocEntry from = catalog.outermost(key);
    ObjectName to = catalog.referencedBy(key);
    boolean fromRestored = choice.isRestored(from);
    boolean toRestored = choice.isRestored(catalog.find(to));
    if (choice.isCopied(from) || !(fromRestored || toRestored || tablesAbove.contains(to))) {
      return;
    }
    List<Condition> conditions = new ArrayList<>();
    if (!fromRestored) {
      conditions.add(Condition.has(Catalog.relationName(from)));
    }
    if (!toRestored) {
      conditions.add(Condition.has(to));
    }
    for (Condition condition : conditions) {
      omissions.skipUnless(
          Cause.OBJECT_MISSING,
          condition,
          key,
          "the target has no " + condition.object().display(toc));
      if (!picked.mayHold(condition)) {
        return;
      }
    }
    if (!fromRestored) {
      Condition isFree = Condition.lacks(catalog.namesOf(key).get(0));
      conditions.add(isFree);
      if (toRestored) {
        omissions.skipUnless(
            Cause.ALREADY_EXISTS, isFree, key, "that table has a constraint of this name already");
      }
    }
    picked.addIf(conditions, key);
  }
}
