package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the names that the chosen tables and their parts would take, and the target has. */
final class Clashes extends TableRule {
  private final boolean replaces;

  Clashes(Shared shared, boolean replaces) {
    super(shared);
    this.replaces = replaces;
  }

  /** Says nothing more of the parts and partitions of a table that is itself in the way. */
  void check(Target target) {
    Set<Integer> inTheWay = new HashSet<>();
    for (Step.OfEntry step : picked.steps()) {
      TocEntry entry = step.entry();
      TocEntry table = catalog.outermost(entry);
      if (!choice.isMember(table) || inTheWay.contains(table.dumpId())) {
        continue;
      }
      List<ObjectName> names = new ArrayList<>(catalog.namesOf(entry));
      names.removeIf(
          name -> name.type() != ObjectClass.RELATION && name.type() != ObjectClass.STATISTICS);
      if (Catalog.isRelation(entry)) {
        names.add(ObjectClass.TYPE.named(entry.schema(), entry.tag()));
      }
      for (ObjectName name : names) {
        // A copy's parts have names that were chosen to be free.
        if (target.has(name) && (Catalog.isRelation(entry) || !choice.isCopied(table))) {
          obstacles.add(existing(name, entry));
          choice.tree(entry).forEach(member -> inTheWay.add(member.dumpId()));
          break;
        }
      }
    }
  }

  private Obstacle existing(ObjectName name, TocEntry entry) {
    String cure;
    if (choice.isCopied(entry)) {
      cure = "choose another name for the copy, or drop " + name.display(toc);
    } else if (Catalog.isRelation(entry) && !replaces) {
      cure = "add --clean to replace it, or restore a copy beside it with --rename-table";
    } else {
      cure = "rename " + name.display(toc) + " first, or restore a copy with --rename-table";
    }
    return new Obstacle(Cause.ALREADY_EXISTS, name.describe(toc) + " already exists", cure);
  }
}
