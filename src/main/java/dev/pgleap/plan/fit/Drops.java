package dev.pgleap.plan.fit;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.CleanQuery;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Fits the drops of {@code --clean} to what the target has. Drops are known by their position. */
final class Drops {
  private final Plan plan;
  private final Catalog catalog;
  private final CleanQuery.Impact impact;
  private final List<TocEntry> entries;
  private final Map<Integer, Integer> positionsById = new HashMap<>();

  /** The schemas and extensions that cannot be dropped, and need not be. */
  private final Set<Integer> kept = new HashSet<>();

  Drops(Plan plan, TargetFacts facts, CleanQuery.Impact impact) {
    this.plan = plan;
    this.impact = impact;
    catalog = plan.catalog().get();
    entries = entriesOf(plan);
    for (int position = 0; position < entries.size(); position++) {
      TocEntry entry = entries.get(position);
      positionsById.put(entry.dumpId(), position);
      if ((entry.kind() == EntryKind.EXTENSION || ExistingObjects.isPublic(entry))
          && facts.belongsToOthers(nameAt(position))) {
        kept.add(position);
      }
    }
    for (boolean grew = true; grew; ) {
      grew = false;
      for (Map.Entry<Integer, Set<Integer>> held : impact.holders().entrySet()) {
        if (held.getValue().stream().anyMatch(by -> by == CleanQuery.STAYS || kept.contains(by))) {
          grew |= kept.add(held.getKey());
        }
      }
    }
  }

  static List<TocEntry> entriesOf(Plan plan) {
    return plan.drops().stream()
        .filter(Step.Drop.class::isInstance)
        .map(drop -> ((Step.Drop) drop).entry())
        .toList();
  }

  Set<ObjectName> kept() {
    return kept.stream().map(this::nameAt).collect(Collectors.toSet());
  }

  List<Obstacle> obstacles() {
    return impact.blockers().stream().map(this::obstacle).toList();
  }

  /** CASCADE is added only where all that it takes is replaced too, or has been given up. */
  List<Step> fitted(boolean discardsNewer) {
    boolean cascades =
        !impact.blocked().isEmpty()
            && impact.blockers().stream().allMatch(each -> discardsNewer && each.discardable());
    List<Step> needless = new ArrayList<>();
    List<Step> drops = new ArrayList<>();
    int position = -1;
    for (Step step : plan.drops()) {
      if (!(step instanceof Step.Drop drop)) {
        drops.add(step);
      } else if (isNeedless(++position, drop)) {
        needless.add(drop.with(drop.entry().with(copy -> copy.dropStatement = "")));
      } else {
        drops.add(cascades ? amongCascades(position, drop) : drop);
      }
    }
    // A resumed run sees another target, so the journal must record these as done, and first.
    if (plan.settings().resumes()) {
      drops.addAll(0, needless);
    }
    return drops;
  }

  private boolean isNeedless(int position, Step.Drop drop) {
    if (kept.contains(position) || impact.implied().contains(position)) {
      return true;
    }
    Integer whole = positionsById.get(catalog.outermost(drop.entry()).dumpId());
    boolean missing = impact.asked().contains(position) && !impact.existing().contains(position);
    return missing
        && whole != null
        && whole != position
        && (drop.ifExists() || impact.existing().contains(whole));
  }

  /** An object that exists now may have gone with an earlier CASCADE when its turn comes. */
  private Step.Drop amongCascades(int position, Step.Drop drop) {
    TocEntry entry = drop.entry();
    String sql = Objects.requireNonNullElse(entry.dropStatement(), "");
    boolean mayBeGone =
        impact.existing().contains(position) && EntrySql.dropIfExists(entry, sql).isPresent();
    if (impact.blocked().contains(position)) {
      entry =
          entry.with(
              to -> to.dropStatement = sql.replaceFirst("( CASCADE)?;\\s*\\z", " CASCADE;\n"));
    }
    return new Step.Drop(entry, drop.ifExists() || mayBeGone);
  }

  private Obstacle obstacle(CleanQuery.Blocker blocker) {
    String what = plan.toc().encoding().display(blocker.description());
    TocEntry blocked = entries.get(blocker.position());
    String problem =
        "--clean cannot drop %s, because %s depends on it and is not part of this restore"
            .formatted(catalog.describe(blocked), what);
    if (!blocker.discardable()) {
      return new Obstacle(
          Cause.DROP_BLOCKED,
          problem,
          "drop or change " + what + " first, or leave out what it needs with -L");
    }
    boolean partial =
        Catalog.isTable(blocked)
            && plan.toc().entries().stream()
                .anyMatch(
                    each -> Catalog.isRelation(each) && !positionsById.containsKey(each.dumpId()));
    String cure =
        Cause.DROP_BLOCKED.cure()
            + (partial ? "; -t with --with-dependents puts back what the archive has" : "");
    return new Obstacle(Cause.DROP_BLOCKED, problem, cure, "drop " + what);
  }

  private ObjectName nameAt(int position) {
    TocEntry entry = entries.get(position);
    return Objects.requireNonNull(ObjectClass.of(entry)).named(entry.tag());
  }
}
