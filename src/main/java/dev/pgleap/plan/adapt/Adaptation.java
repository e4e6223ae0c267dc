package dev.pgleap.plan.adapt;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.TocEntry;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Applies the rewrites of {@code --adapt} in order. */
public final class Adaptation {
  /** What the rewrites have to know of the target. */
  public static final Set<ObjectClass> QUESTIONS =
      Set.of(
          ObjectClass.TABLESPACE,
          ObjectClass.SCHEMA,
          ObjectClass.EXTENSION,
          ObjectClass.AVAILABLE_EXTENSION,
          ObjectClass.RELATION,
          ObjectClass.TYPE,
          ObjectClass.ROUTINE,
          ObjectClass.OPERATOR_CLASS);

  private Adaptation() {}

  /** The options, with those that {@code --adapt} implies. */
  public static RestoreOptions withImplied(RestoreOptions options) {
    if (!options.has(RestoreFlag.ADAPT)) {
      return options;
    }
    RestoreOptions.Builder all = options.toBuilder().with(RestoreFlag.CREATE_ROLES);
    return (options.has(RestoreFlag.CLEAN) ? all.with(RestoreFlag.IF_EXISTS) : all).build();
  }

  public static Plan of(Plan plan, Target target, MessageListener messages) {
    Changes changes = new Changes(plan.toc(), messages);
    plan = rewritten(plan, new Tablespaces(plan.toc(), target, changes));
    plan = rewritten(plan, new ReleaseSyntax(plan.catalog().get(), target.version(), changes));
    plan = OidColumns.kept(plan, target.version(), changes);
    return new MissingObjects(plan, target, changes).created();
  }

  private static Plan rewritten(Plan plan, UnaryOperator<TocEntry> rewrite) {
    UnaryOperator<Step> ofStep =
        step -> step instanceof Step.OfEntry it ? it.with(rewrite.apply(it.entry())) : step;
    return plan.with(
        plan.drops().stream().map(ofStep).toList(), plan.steps().stream().map(ofStep).toList());
  }
}
