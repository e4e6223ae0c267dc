package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.plan.adapt.Adaptation;
import dev.pgleap.plan.fit.Fitting;
import dev.pgleap.plan.forecast.Forecast;
import dev.pgleap.plan.forecast.ServerRelease;
import dev.pgleap.plan.select.AddedStatements;
import dev.pgleap.plan.select.Selection;
import dev.pgleap.plan.step.MergePlan;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.table.Privileges;
import dev.pgleap.plan.table.Replacement;
import dev.pgleap.plan.table.Reversions;
import dev.pgleap.plan.table.SchemaCopies;
import dev.pgleap.plan.table.SchemaRenaming;
import dev.pgleap.plan.table.TableChoice;
import dev.pgleap.plan.table.WholeTables;
import dev.pgleap.plan.target.Definition;
import dev.pgleap.plan.target.DropImpactQuery;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns an archive's entries, the options and what is known of the target into a plan: it selects
 * steps, and then applies the rewrites in order. Nothing after it reads the options.
 */
public final class Planner {
  private final Toc archived;
  private final SchemaRenaming renaming;
  private final Toc toc;
  private final Supplier<Catalog> catalog;
  private final RestoreOptions options;
  private final boolean wholeTables;

  public Planner(Toc archived, Supplier<Catalog> catalog, RestoreOptions options)
      throws PgleapException {
    this.archived = archived;
    renaming = TocRewrites.renameSchemas(TocRewrites.apply(archived, options), options);
    toc = renaming.toc();
    this.catalog = toc.equals(archived) ? catalog : Catalog.onDemand(toc);
    this.options = Adaptation.withImplied(RenameOptions.withImplied(options));
    wholeTables = OptionConflicts.selectsWholeTables(options);
  }

  /** The archive's entries, with the encoding and the names that the options give them. */
  public Toc toc() {
    return toc;
  }

  public Plan forScript(MessageListener messages) throws PgleapException {
    OptionConflicts.checkForScript(options);
    return draft(null, messages).orRefuse();
  }

  /** What {@code -l} shows, and the selection whose names are to be checked after that. */
  public record Listed(List<TocEntry> entries, @Nullable Selection unchecked) {}

  public Listed forListing(MessageListener messages) throws PgleapException {
    boolean all = options.has(RestoreFlag.VERBOSE);
    if (wholeTables && !all) {
      return new Listed(
          forScript(messages).entrySteps().stream()
              .map(step -> renaming.original().find(step.entry().dumpId()))
              .filter(Objects::nonNull)
              .toList(),
          null);
    }
    Selection selection = Selection.of(renaming.original(), options, messages);
    return new Listed(
        all ? selection.order() : selection.steps().stream().map(Step.OfEntry::entry).toList(),
        wholeTables ? null : selection);
  }

  /** What a plan has to know of its target; nothing, for a restore as pg_restore does it. */
  public Set<ObjectClass> questions() {
    if (wholeTables || renamesSchemas()) {
      return EnumSet.complementOf(EnumSet.of(ObjectClass.LARGE_OBJECT));
    }
    Set<ObjectClass> questions = EnumSet.noneOf(ObjectClass.class);
    if (options.has(RestoreFlag.CREATE_ROLES) && !options.has(RestoreFlag.RESUME)) {
      questions.add(ObjectClass.ROLE);
    }
    if (options.has(RestoreFlag.ADAPT)) {
      questions.addAll(Adaptation.QUESTIONS);
    }
    return questions;
  }

  /** What every restore asks of its target. */
  public List<String> factQueries() {
    return TargetFacts.queries(toc, options.role().flatMap(toc.encoding()::raw).orElse(null));
  }

  /** Refuses options that cannot work on such a server; null if no live table is replaced. */
  public @Nullable DropImpactQuery dropImpactQuery(int serverVersion) throws PgleapException {
    OptionConflicts.checkForServer(options, serverVersion);
    return wholeTables && options.has(RestoreFlag.CLEAN)
        ? Replacement.query(
            toc, new TableChoice(catalog.get(), renaming, options, MessageListener.NONE))
        : null;
  }

  /** The target has the answers to {@link #questions}, and is null for a script. */
  public Draft draft(@Nullable Target target, MessageListener messages) throws PgleapException {
    List<Obstacle> obstacles = new ArrayList<>();
    Plan plan =
        wholeTables
            ? selectWholeTables(target, obstacles, messages)
            : selectAsPgRestore(target, obstacles, messages);
    if (options.where().isPresent()) {
      plan = FilteredLoads.of(plan, renaming, options, target);
    }
    AddedStatements.warnOfSkipped(toc, options, messages);
    if (!options.mappedRoles().isEmpty()) {
      RoleMapping.check(archived, toc, options.mappedRoles().keySet(), messages);
    }
    if (options.has(RestoreFlag.ANALYZE)) {
      plan = Analysis.added(plan, target, messages);
    }
    if (options.has(RestoreFlag.NO_VALIDATE)) {
      plan =
          UncheckedKeys.left(plan, target == null ? Integer.MAX_VALUE : target.version(), messages);
    }
    if (options.has(RestoreFlag.ADAPT) && target != null) {
      plan = Adaptation.of(plan, target, messages);
    }
    if (options.has(RestoreFlag.CREATE_ROLES)) {
      // A resumed restore must come to the same plan, whatever the first attempt created.
      plan = MissingRoles.created(plan, plan.settings().resumes() ? null : target, messages);
    }
    if (target != null) {
      obstacles.addAll(wholeTables ? Forecast.missing(plan, target) : List.of());
      obstacles.addAll(ServerRelease.check(plan, target.version(), messages));
    }
    return new Draft(plan, obstacles.stream().distinct().toList());
  }

  /** The plan of {@code --merge}, which takes the place of a draft. */
  public MergePlan forMerge(MessageListener messages) throws PgleapException {
    Plan allowed =
        planOf(options, null, List.of(), Selection.ofAnyName(toc, options, messages).steps());
    return MergeChoice.of(allowed, options, messages);
  }

  /** The last rewrites of a draft's plan, for which the target may have to be asked again. */
  public Fitting fitting(Plan plan, Target target) {
    return new Fitting(plan, options, target);
  }

  /** What replacing live relations would change, given their definitions before and after. */
  public Reversions compare(List<Definition> live, List<Definition> restored) {
    return new Reversions(toc, !options.has(RestoreFlag.NO_OWNER), live, restored);
  }

  /** Lifts the obstacles that {@code --discard-newer} covers, and adds a warning for each. */
  public Draft discardNewer(Draft draft, List<Message> warnings) {
    List<Obstacle> left = new ArrayList<>();
    Set<String> problems = new HashSet<>();
    for (Obstacle obstacle : draft.obstacles()) {
      if (!problems.add(obstacle.problem())) {
        continue;
      }
      if (obstacle.isDiscardable() && options.has(RestoreFlag.DISCARD_NEWER)) {
        warnings.add(Message.warning("--discard-newer will " + obstacle.discard(), null));
      } else {
        left.add(obstacle);
      }
    }
    return new Draft(draft.plan(), left);
  }

  /** The draft's own obstacles, and those that names show for the untried steps. */
  public List<Obstacle> forecast(Draft draft, Target target, Predicate<Step> untried) {
    List<Obstacle> obstacles = new ArrayList<>(draft.obstacles());
    if (!wholeTables) {
      obstacles.addAll(Forecast.of(draft.plan(), target, untried));
    }
    return obstacles.stream().distinct().toList();
  }

  private Plan selectAsPgRestore(
      @Nullable Target target, List<Obstacle> obstacles, MessageListener messages)
      throws PgleapException {
    RestoreOptions effective =
        renamesSchemas() ? RenameOptions.fitted(options, renaming, target, messages) : options;
    Selection selection = Selection.of(renaming.original(), effective, messages);
    selection.checkNames(messages);
    List<Step> drops = new ArrayList<>(selection.drops());
    List<Step> steps = new ArrayList<>(selection.steps());
    if (renamesSchemas()) {
      drops.replaceAll(drop -> renaming.rename((Step.OfEntry) drop));
      steps.replaceAll(step -> renaming.rename((Step.OfEntry) step));
      new SchemaCopies(catalog.get(), renaming, effective, target, messages)
          .complete(drops, steps, obstacles);
    }
    return Privileges.withoutDefaults(
        planOf(effective, target, drops, steps),
        selection.withoutGrants().stream().map(renaming::renamed).toList());
  }

  private Plan selectWholeTables(
      @Nullable Target target, List<Obstacle> obstacles, MessageListener messages)
      throws PgleapException {
    WholeTables.Steps whole =
        new WholeTables(catalog.get(), renaming, options, target, obstacles, messages).plan();
    if (renamesSchemas()) {
      new SchemaCopies(catalog.get(), renaming, options, target, messages)
          .complete(whole.drops(), whole.steps(), obstacles);
    }
    // Carrying on past a table that could not be created would load its rows into a live one.
    RestoreOptions.Builder strict = options.toBuilder().with(RestoreFlag.EXIT_ON_ERROR);
    if (whole.inOneTransaction()) {
      strict.jobs(1).with(RestoreFlag.SINGLE_TRANSACTION);
    }
    return planOf(strict.build(), target, whole.drops(), whole.steps());
  }

  private boolean renamesSchemas() {
    return !options.renamedSchemas().isEmpty();
  }

  private Plan planOf(
      RestoreOptions effective,
      @Nullable Target target,
      List<Step> drops,
      List<? extends Step> steps) {
    EntrySettings rewrite = new EntrySettings(effective);
    List<Step> newDrops = drops.stream().map(rewrite).toList();
    List<Step> newSteps =
        Step.stretches(toc, steps.stream().map(rewrite).toList()).stream()
            .flatMap(stretch -> stretch.stream().sorted(Comparator.comparing(Step::pass)))
            .toList();
    return new Plan(
        toc, catalog, OptionSettings.of(effective, target, newDrops, newSteps), newDrops, newSteps);
  }
}
