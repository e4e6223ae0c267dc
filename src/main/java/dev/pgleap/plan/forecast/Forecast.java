package dev.pgleap.plan.forecast;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Foresees which of a plan's statements a target would refuse. */
public final class Forecast {
  private final Plan plan;
  private final Toc toc;
  private final Catalog catalog;
  private final Target target;
  private final Set<ObjectName> existing;
  private final Set<Integer> created = new HashSet<>();
  private final Map<Integer, List<TocEntry>> users = new HashMap<>();
  private final List<Obstacle> obstacles = new ArrayList<>();

  /** For the index of a partition, the index of its parent that it is attached to. */
  private final Map<ObjectName, ObjectName> parentIndexes = new HashMap<>();

  private Forecast(Plan plan, Target target) {
    this.plan = plan;
    this.target = target;
    toc = plan.toc();
    catalog = plan.catalog().get();
    existing = new HashSet<>(target.objects());
    for (TocEntry entry : toc.entries()) {
      for (int used : entry.dependencies()) {
        users.computeIfAbsent(used, id -> new ArrayList<>()).add(entry);
      }
      if (entry.kind() == EntryKind.INDEX_ATTACH) {
        parentIndexes.put(Catalog.relationName(entry), SqlText.of(toc, entry).relation(2, entry));
      }
    }
  }

  public static List<Obstacle> of(Plan plan, Target target) {
    List<Obstacle> obstacles = missing(plan, target);
    obstacles.addAll(new Forecast(plan, target).simulate());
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
                "role \"" + toc.encoding().display(role) + "\" does not exist",
                creatable
                    ? "create the roles first, or add --create-roles"
                    : "leave out the entries that name it with -L"));
      }
    }
    for (Step.OfEntry step : plan.entrySteps()) {
      TocEntry entry = step.entry();
      if (entry.kind() == EntryKind.EXTENSION
          && !target.has(ObjectClass.AVAILABLE_EXTENSION.named(entry.tag()))) {
        obstacles.add(
            new Obstacle(
                "extension \"" + toc.displayName(entry) + "\" is not available",
                "install the extension's package on the server"));
      }
      String tablespace = Objects.requireNonNullElse(entry.tablespace(), "");
      if (!tablespace.isEmpty() && !target.has(ObjectClass.TABLESPACE.named(tablespace))) {
        obstacles.add(
            new Obstacle(
                "tablespace \"" + toc.encoding().display(tablespace) + "\" does not exist",
                "create the tablespaces first, or add --no-tablespaces"));
      }
    }
    return obstacles;
  }

  /** Goes through the plan, keeping track of the names that exist. */
  private List<Obstacle> simulate() {
    for (Step step : plan.drops()) {
      if (step instanceof Step.Drop drop) {
        drop(drop.entry(), drop.ifExists());
      }
    }
    for (Step.OfEntry step : plan.entrySteps()) {
      TocEntry entry = step.entry();
      // A definition that is only a comment, such as that of schema public, creates nothing.
      if (!entry.isOnlyComment() || step instanceof Step.Load) {
        checkNeeds(step);
        create(entry);
      }
      if (entry.kind() == EntryKind.DATABASE) {
        existing.clear();
        existing.add(ObjectClass.SCHEMA.named("public"));
      }
    }
    return obstacles;
  }

  private void drop(TocEntry entry, boolean ifExists) {
    String sql = Objects.requireNonNullElse(entry.dropStatement(), "");
    List<ObjectName> names = catalog.namesOf(entry);
    ObjectName topIndex = topIndexAbove(names);
    if (topIndex != null
        && !sql.isEmpty()
        && existing.contains(topIndex)
        && existing.containsAll(names)) {
      obstacles.add(
          new Obstacle(
              "%s cannot be dropped, because it is a partition's share of %s"
                  .formatted(catalog.describe(entry), topIndex.display(toc)),
              "restore into an empty database, or accept this error"));
    }
    boolean existed = existing.removeAll(new HashSet<>(names));
    if (!existed
        && !ifExists
        && isJudgedByName(entry)
        && (sql.startsWith("DROP ") || sql.startsWith("ALTER "))) {
      obstacles.add(
          new Obstacle(
              catalog.describe(entry) + " does not exist, so it cannot be dropped",
              "add --if-exists"));
    }
    // IF EXISTS has no place in front of a domain's name.
    TocEntry domain = catalog.outermost(entry);
    if (sql.startsWith("ALTER DOMAIN ")
        && !catalog.namesOf(domain).stream().allMatch(target::has)) {
      obstacles.add(
          new Obstacle(
              catalog.describe(domain) + " does not exist, so its constraint cannot be dropped",
              "leave out --clean, or accept this error"));
    }
    if (Catalog.isRelation(entry)) {
      catalog.parts(entry).forEach(part -> catalog.namesOf(part).forEach(existing::remove));
      if (existed) {
        checkUsers(entry);
      }
    }
  }

  /** The index at the top of the partition tree, if one of these names is that of a lower one. */
  private @Nullable ObjectName topIndexAbove(List<ObjectName> names) {
    ObjectName top = null;
    Set<ObjectName> seen = new HashSet<>();
    for (ObjectName name : names) {
      for (ObjectName above = parentIndexes.get(name);
          above != null && seen.add(above);
          above = parentIndexes.get(above)) {
        top = above;
      }
    }
    return top;
  }

  /** As far as the archive knows them: the views and keys that stop a table from being dropped. */
  private void checkUsers(TocEntry table) {
    for (TocEntry user : users.getOrDefault(table.dumpId(), List.of())) {
      boolean blocks =
          user.kind() == EntryKind.FK_CONSTRAINT
              ? catalog.outermost(user).dumpId() != table.dumpId()
              : Catalog.isRelation(user) && catalog.hierarchy().attachedTo(user) == null;
      if (blocks && existing.contains(catalog.namesOf(user).get(0))) {
        obstacles.add(
            new Obstacle(
                "%s cannot be dropped, because %s depends on it"
                    .formatted(catalog.describe(table), catalog.describe(user)),
                "select tables with -t and --with-dependents, or restore a copy with --rename-table"));
      }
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
          new Obstacle(
              catalog.describe(entry) + " already exists",
              "restore into an empty database, or add --clean to replace what exists"));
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
      if (!existing.contains(name)) {
        obstacles.add(
            new Obstacle(
                name.describe(toc) + " does not exist",
                "restore it first; --with-dependents brings along what a table needs"));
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
