package dev.pgleap.plan.forecast;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Foresees, by names alone, which of a plan's statements a target would refuse. */
public final class Forecast {
  private final Plan plan;
  private final Toc toc;
  private final Catalog catalog;
  private final Target target;
  private final Set<ObjectName> existing;
  private final Set<Integer> created = new HashSet<>();
  private final List<Obstacle> obstacles = new ArrayList<>();

  /** Only the server knows which tables and schemas an extension brings. */
  private boolean createdExtension;

  private Forecast(Plan plan, Target target) {
    this.plan = plan;
    this.target = target;
    toc = plan.toc();
    catalog = plan.catalog().get();
    existing = new HashSet<>(target.objects());
  }

  /** The obstacles to those steps; all others are taken to work. */
  public static List<Obstacle> of(Plan plan, Target target, Predicate<Step> judged) {
    List<Step> steps =
        plan.steps().stream().filter(judged.or(Step.Added.class::isInstance)).toList();
    List<Obstacle> obstacles = missing(plan.with(plan.drops(), steps), target);
    obstacles.addAll(new Forecast(plan, target).simulate(judged));
    return obstacles;
  }

  /** What the plan needs of the server as a whole, and no archive has. */
  public static List<Obstacle> missing(Plan plan, Target target) {
    Toc toc = plan.toc();
    List<Obstacle> obstacles = new ArrayList<>();
    Set<String> roles = Roles.needed(plan);
    Stream.concat(plan.drops().stream(), plan.steps().stream())
        .filter(step -> step instanceof Step.Change change && change.kind() == EntryKind.ROLE)
        .forEach(step -> roles.remove(step.label()));
    for (String role : roles) {
      boolean creatable = !Roles.isPredefined(role);
      if (!target.has(ObjectClass.ROLE.named(role))) {
        obstacles.add(
            new Obstacle(
                Cause.ROLE_MISSING,
                "role \"" + toc.encoding().display(role) + "\" does not exist",
                creatable
                    ? Cause.ROLE_MISSING.cure()
                    : "leave out the entries that name it with -L"));
      }
    }
    for (Step.OfEntry step : plan.entrySteps()) {
      TocEntry entry = step.entry();
      if (entry.kind() == EntryKind.EXTENSION
          && !target.has(ObjectClass.AVAILABLE_EXTENSION.named(entry.tag()))) {
        obstacles.add(
            new Obstacle(
                Cause.EXTENSION_UNAVAILABLE,
                "extension \"" + toc.displayName(entry) + "\" is not available"));
      }
      String tablespace = Objects.requireNonNullElse(entry.tablespace(), "");
      if (!tablespace.isEmpty() && !target.has(ObjectClass.TABLESPACE.named(tablespace))) {
        obstacles.add(
            new Obstacle(
                Cause.TABLESPACE_MISSING,
                "tablespace \"" + toc.encoding().display(tablespace) + "\" does not exist"));
      }
    }
    return obstacles;
  }

  /** Goes through the plan, keeping track of the names that exist. */
  private List<Obstacle> simulate(Predicate<Step> judged) {
    List<Obstacle> found = new ArrayList<>();
    for (Step step : Stream.concat(plan.drops().stream(), plan.steps().stream()).toList()) {
      obstacles.clear();
      simulate(step);
      if (judged.test(step)) {
        found.addAll(obstacles);
      }
    }
    return found;
  }

  private void simulate(Step step) {
    if (step instanceof Step.Drop drop) {
      drop(drop.entry(), drop.ifExists());
    } else if (step instanceof Step.Change change && change.verb() == Step.Verb.CREATE) {
      createdExtension |= change.kind() == EntryKind.EXTENSION;
      if (change.kind() == EntryKind.SCHEMA) {
        existing.add(ObjectClass.SCHEMA.named(change.name()));
      }
    } else if (step instanceof Step.OfEntry archived) {
      // A definition that is only a comment, such as that of schema public, creates nothing.
      if (!archived.entry().isOnlyComment() || step instanceof Step.Load) {
        checkNeeds(archived);
        create(archived.entry());
      }
      createdExtension |= step.is(EntryKind.EXTENSION);
      if (step.is(EntryKind.DATABASE)) {
        existing.clear();
        existing.add(ObjectClass.SCHEMA.named("public"));
      }
    }
  }

  private void drop(TocEntry entry, boolean ifExists) {
    String sql = Objects.requireNonNullElse(entry.dropStatement(), "");
    if (entry.kind() == EntryKind.SCHEMA && !sql.startsWith("DROP ")) {
      return;
    }
    boolean existed = existing.removeAll(new HashSet<>(catalog.namesOf(entry)));
    if (!existed
        && !ifExists
        && isJudgedByName(entry)
        && (sql.startsWith("DROP ") || sql.startsWith("ALTER "))) {
      obstacles.add(
          new Obstacle(
              Cause.NOTHING_TO_DROP,
              catalog.describe(entry) + " does not exist, so it cannot be dropped"));
    }
    if (Catalog.isRelation(entry)) {
      forgetParts(entry);
    }
  }

  private void forgetParts(TocEntry whole) {
    for (TocEntry part : catalog.parts(whole)) {
      catalog.namesOf(part).forEach(existing::remove);
      forgetParts(part);
    }
  }

  private void create(TocEntry entry) {
    List<ObjectName> names = catalog.namesOf(entry);
    TocEntry whole = catalog.whole(entry);
    boolean taken =
        names.stream().anyMatch(name -> existing.contains(name) && target.has(name))
            && isJudgedByName(entry)
            && !mayExist(entry);
    // Once a table is named, its indexes and the like add nothing.
    if (taken && (whole == null || !isCreated(whole))) {
      obstacles.add(
          new Obstacle(Cause.ALREADY_EXISTS, catalog.describe(entry) + " already exists"));
    }
    if (entry.kind() != EntryKind.SHELL_TYPE) {
      existing.addAll(names);
    }
    created.add(entry.dumpId());
  }

  private void checkNeeds(Step.OfEntry step) {
    TocEntry entry = step.entry();
    List<ObjectName> needs = new ArrayList<>();
    if (entry.kind() == EntryKind.TABLE_DATA || entry.kind() == EntryKind.SEQUENCE_SET) {
      needs.add(Catalog.relationName(entry));
    } else if (step.definesSchema() && ObjectClass.of(entry) != null) {
      String schema = Objects.requireNonNullElse(entry.schema(), "");
      if (!schema.isEmpty() && !schema.equals("pg_catalog")) {
        needs.add(ObjectClass.SCHEMA.named(schema));
      }
      catalog.dependencies(entry).stream()
          .filter(used -> isJudgedByName(used) && !isCreated(used) && catalog.whole(used) == null)
          .filter(used -> toc.indexOf(used.dumpId()) < toc.indexOf(entry.dumpId()))
          .filter(used -> used.kind() != EntryKind.DATABASE)
          .forEach(used -> needs.add(catalog.namesOf(used).get(0)));
    }
    for (ObjectName name : needs) {
      if (!existing.contains(name) && !(createdExtension && catalog.find(name) == null)) {
        obstacles.add(new Obstacle(Cause.OBJECT_MISSING, name.describe(toc) + " does not exist"));
      }
    }
  }

  private boolean isCreated(TocEntry entry) {
    return created.contains(entry.dumpId());
  }

  /** The names of operators and their classes say nothing of their types or methods. */
  private boolean isJudgedByName(TocEntry entry) {
    return switch (entry.kind()) {
      case OPERATOR, OPERATOR_CLASS, OPERATOR_FAMILY, SHELL_TYPE -> false;
      case CHECK_CONSTRAINT, CONSTRAINT -> Catalog.isRelation(catalog.outermost(entry));
      default -> !catalog.namesOf(entry).isEmpty() && !"pg_catalog".equals(entry.schema());
    };
  }

  /** Whether the entry's SQL works on a name that is taken. */
  private boolean mayExist(TocEntry entry) {
    SqlText sql = SqlText.of(toc, entry);
    return entry.kind() == EntryKind.EXTENSION
        || sql.is(0, "create", "or", "replace")
        || (sql.is(0, "alter") && (entry.kind() == EntryKind.TRIGGER || sql.contains("security")));
  }
}
