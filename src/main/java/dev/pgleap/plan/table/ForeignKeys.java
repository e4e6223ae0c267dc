package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Picks the foreign keys from and to the restored tables whose other end will be there. */
final class ForeignKeys {
  private final Toc toc;
  private final Catalog catalog;
  private final TableChoice choice;
  private final PickedEntries picked;
  private final Omissions omissions;

  /** A key to a partitioned table is one to each partition, and is dropped with any of them. */
  private final Set<ObjectName> tablesAbove = new HashSet<>();

  ForeignKeys(
      Toc toc, Catalog catalog, TableChoice choice, PickedEntries picked, Omissions omissions) {
    this.toc = toc;
    this.catalog = catalog;
    this.choice = choice;
    this.picked = picked;
    this.omissions = omissions;
    for (TocEntry member : choice.members()) {
      if (choice.isRestored(member) && choice.isTop(member)) {
        tablesAbove.addAll(catalog.hierarchy().tablesAbove(member));
      }
    }
  }

  void consider(TocEntry key) {
    TocEntry from = catalog.outermost(key);
    ObjectName to = catalog.referencedBy(key);
    boolean fromRestored = choice.isRestored(from);
    boolean toRestored = choice.isRestored(catalog.find(to));
    if (choice.isCopied(from) || !(fromRestored || toRestored || tablesAbove.contains(to))) {
      return;
    }
    List<PickedEntries.Condition> conditions = new ArrayList<>();
    if (!fromRestored) {
      conditions.add(PickedEntries.Condition.has(Catalog.relationName(from)));
    }
    if (!toRestored) {
      conditions.add(PickedEntries.Condition.has(to));
    }
    for (PickedEntries.Condition condition : conditions) {
      omissions.skipUnless(condition, key, "the target has no " + condition.object().display(toc));
      if (!picked.mayHold(condition)) {
        return;
      }
    }
    if (!fromRestored) {
      PickedEntries.Condition isFree = PickedEntries.Condition.lacks(catalog.namesOf(key).get(0));
      conditions.add(isFree);
      if (toRestored) {
        omissions.skipUnless(isFree, key, "that table has a constraint of this name already");
      }
    }
    picked.addIf(conditions, key, part -> true);
  }
}
