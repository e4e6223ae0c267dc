package dev.pgleap.planner;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Roles;
import dev.pgleap.plan.Selection;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.table.Replacement;
import dev.pgleap.plan.table.TableChoice;
import dev.pgleap.plan.table.WholeTableOptions;
import dev.pgleap.plan.table.WholeTables;
import dev.pgleap.plan.target.CasualtyQuery;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a table of contents, options and what is known of the target into a plan. */
public final class Planner {
  private static final int FIRST_FOR_WHOLE_TABLES = 10_00_00;

  private Planner() {}

  /** A plan, and the reasons not to carry it out. */
  public record Draft(Plan plan, List<Obstacle> obstacles) {
    /** The plan, unless anything is in its way. */
    public Plan orRefuse() throws PgleapException {
      if (!obstacles.isEmpty()) {
        throw Obstacle.refusal(obstacles);
      }
      return plan;
    }
  }

  /** Plans a script. */
  public static Plan plan(Toc toc, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    return draft(toc, options, null, messages).orRefuse();
  }

  /** What a plan has to know of its target; nothing, for a restore as pg_restore does it. */
  public static Set<ObjectClass> questions(RestoreOptions options) {
    if (WholeTableOptions.inUse(options)) {
      return EnumSet.complementOf(EnumSet.of(ObjectClass.LARGE_OBJECT));
    }
    // A resumed restore must come to the same plan, whatever the first attempt created.
    return options.has(RestoreFlag.CREATE_ROLES) && !options.has(RestoreFlag.RESUME)
        ? EnumSet.of(ObjectClass.ROLE)
        : Set.of();
  }

  /** Refuses options that cannot work on such a server; null if no live table is replaced. */
  public static @Nullable CasualtyQuery casualtyQuery(
      Toc toc, RestoreOptions options, int serverVersion) throws PgleapException {
    if (!WholeTableOptions.inUse(options)) {
      return null;
    }
    WholeTableOptions.check(options, false);
    if (serverVersion < FIRST_FOR_WHOLE_TABLES) {
      throw new PgleapException(
          "--with-dependents and --rename-table need a server of PostgreSQL 10 or later",
          "pick the table's entries with -l and -L");
    }
    return options.has(RestoreFlag.CLEAN)
        ? Replacement.query(toc, new TableChoice(toc, options, MessageListener.NONE))
        : null;
  }

  /** The target has the answers to {@link #questions}, and is null for a script. */
  public static Draft draft(
      Toc toc, RestoreOptions options, @Nullable Target target, MessageListener messages)
      throws PgleapException {
    Entries madeUp = new Entries(toc);
    List<Obstacle> obstacles = new ArrayList<>();
    Plan plan;
    if (WholeTableOptions.inUse(options)) {
      WholeTableOptions.check(options, target == null);
      plan = new WholeTables(toc, options, target, madeUp, obstacles, messages).plan();
      if (target != null) {
        obstacles.addAll(Forecast.missing(plan, target));
      }
    } else {
      plan = asPgRestore(toc, options, messages);
    }
    if (options.has(RestoreFlag.CREATE_ROLES)) {
      plan = withRoles(plan, target, madeUp, messages);
    }
    if (target != null) {
      obstacles.addAll(ServerRelease.check(plan, target.version(), messages));
    }
    return new Draft(plan, obstacles.stream().distinct().toList());
  }

  private static Plan asPgRestore(Toc toc, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    Selection selection = Selection.of(toc, options, messages);
    selection.checkNames(messages);
    return new Plan(toc, options, selection.drops(), selection.steps());
  }

  private static Plan withRoles(
      Plan plan, @Nullable Target target, Entries madeUp, MessageListener messages) {
    Toc toc = plan.toc();
    boolean known = target != null && !plan.has(RestoreFlag.RESUME);
    List<Step> steps = new ArrayList<>();
    List<TocEntry> drops = new ArrayList<>();
    for (String role : Roles.needed(plan)) {
      ObjectName name = ObjectClass.ROLE.named(role);
      if (Roles.isPredefined(role) || (known && target != null && target.has(name))) {
        continue;
      }
      if (known) {
        messages.report(Message.note("creating role " + name.display(toc) + ", without login"));
      }
      // Drops come first, and may run as the owner.
      if (plan.switchesUser() && !plan.drops().isEmpty()) {
        drops.add(madeUp.drop(Entries.ROLE, role, Roles.creation(toc, role)));
      } else {
        steps.add(madeUp.step(Entries.ROLE, null, role, Roles.creation(toc, role)));
      }
    }
    drops.addAll(plan.drops());
    steps.addAll(plan.steps());
    return plan.with(drops, steps);
  }
}
