package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.List;

/** One rule of a whole-table restore. All rules of a plan work on the same {@link Shared} state. */
abstract class TableRule {
  /** The rules add to the obstacles what speaks against the plan in its target. */
  record Shared(
      Catalog catalog,
      TableChoice choice,
      PickedEntries picked,
      UnrestoredParts omissions,
      List<Obstacle> obstacles) {}

  final Toc toc;
  final Catalog catalog;
  final TableChoice choice;
  final PickedEntries picked;
  final UnrestoredParts omissions;
  final List<Obstacle> obstacles;

  TableRule(Shared shared) {
    catalog = shared.catalog();
    toc = catalog.toc();
    choice = shared.choice();
    picked = shared.picked();
    omissions = shared.omissions();
    obstacles = shared.obstacles();
  }

  /** The name by which a user selects a relation. */
  final String nameOf(TocEntry relation) {
    return TableNames.typeable(toc, relation);
  }
}
