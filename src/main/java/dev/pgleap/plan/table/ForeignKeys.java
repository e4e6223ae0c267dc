package dev.pgleap.plan.table;

import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Picks the foreign keys from and to the restored tables whose other end will be there. */
final class ForeignKeys {
  private final Toc toc;
  private final Anatomy anatomy;
  private final TableChoice choice;
  private final Picks picks;
  private final Omissions omissions;

  /** A key to a partitioned table is one to each partition, and is dropped with any of them. */
  private final Set<ObjectName> tablesAbove = new HashSet<>();

  ForeignKeys(Toc toc, Anatomy anatomy, TableChoice choice, Picks picks, Omissions omissions) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.choice = choice;
    this.picks = picks;
    this.omissions = omissions;
    for (TocEntry member : choice.members()) {
      if (choice.isRestored(member) && choice.isTop(member)) {
        tablesAbove.addAll(anatomy.tablesAbove(member));
      }
    }
  }

  void consider(TocEntry key) {
    TocEntry from = anatomy.outermost(key);
    ObjectName to = anatomy.referencedBy(key);
    boolean fromRestored = choice.isRestored(from);
    boolean toRestored = choice.isRestored(anatomy.find(to));
    if (choice.isCopied(from) || !(fromRestored || toRestored || tablesAbove.contains(to))) {
      return;
    }
    List<Picks.Condition> conditions = new ArrayList<>();
    if (!fromRestored) {
      conditions.add(Picks.Condition.has(Anatomy.relationName(from)));
    }
    if (!toRestored) {
      conditions.add(Picks.Condition.has(to));
    }
    for (Picks.Condition condition : conditions) {
      omissions.skipUnless(condition, key, "the target has no " + condition.object().display(toc));
      if (!picks.mayHold(condition)) {
        return;
      }
    }
    if (!fromRestored) {
      Picks.Condition isFree = Picks.Condition.lacks(anatomy.namesOf(key).get(0));
      conditions.add(isFree);
      if (toRestored) {
        omissions.skipUnless(isFree, key, "that table has a constraint of this name already");
      }
    }
    picks.addIf(conditions, key, part -> true);
  }
}
