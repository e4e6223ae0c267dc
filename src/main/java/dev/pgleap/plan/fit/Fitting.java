package dev.pgleap.plan.fit;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.adapt.KeyCycles;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.target.CleanQuery;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fits one plan to its database: the drops, then what is there already, then the loads' order. */
public final class Fitting {
  private static final ObjectName JOURNAL = ObjectClass.RELATION.named("pgleap_resume", "run");

  private final Plan plan;
  private final RestoreOptions options;
  private final int version;
  private final TargetFacts facts;

  /** False where a database is dropped whole, or where whole tables bring drops of their own. */
  private final boolean dropsOneByOne;

  public Fitting(Plan plan, RestoreOptions options, Target target) {
    this.plan = plan;
    this.options = options;
    version = target.version();
    boolean createsDatabase = plan.steps().stream().anyMatch(step -> step.is(EntryKind.DATABASE));
    facts = createsDatabase ? target.facts().ofNewDatabase(version) : target.facts();
    dropsOneByOne =
        !options.has(RestoreFlag.CREATE)
            && !options.has(RestoreFlag.WITH_DEPENDENTS)
            && !plan.drops().isEmpty();
  }

  /** What the server must be asked before {@link #apply}, if anything. */
  public @Nullable CleanQuery question() {
    if (!dropsOneByOne) {
      return null;
    }
    CleanQuery query = new CleanQuery(plan.catalog().get(), Drops.entriesOf(plan), version);
    return query.isEmpty() ? null : query;
  }

  /** Adds what is in the way of the drops to {@code obstacles}. */
  public Plan apply(CleanQuery.Impact impact, List<Obstacle> obstacles, MessageListener messages) {
    Plan fitted = plan;
    Set<ObjectName> kept = Set.of();
    if (dropsOneByOne) {
      Drops drops = new Drops(plan, facts, impact);
      boolean discards = options.has(RestoreFlag.DISCARD_NEWER);
      // Past the first run's look, a refusal would only strand a half-restored database.
      if (discards || !(plan.settings().resumes() && facts.has(JOURNAL))) {
        obstacles.addAll(drops.obstacles());
      }
      fitted = plan.with(drops.fitted(discards), plan.steps());
      kept = drops.kept();
    }
    fitted = new ExistingObjects(fitted, facts, kept, messages).leaveAlone();
    fitted = LoadOrder.byForeignKeys(fitted, facts, options.list().isPresent());
    return KeyCycles.broken(fitted, facts, messages);
  }
}
