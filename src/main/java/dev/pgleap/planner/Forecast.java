package dev.pgleap.planner;

import dev.pgleap.api.RestoreFlag;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Roles;
import dev.pgleap.plan.SqlText;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.table.WholeTableOptions;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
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
import org.jspecify.annotations.Nullable;

/** Foresees which of a plan's statements a target would refuse. */
public final class Forecast {
  private final Plan plan;
  private final Toc toc;
  private final Anatomy anatomy;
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
    anatomy = new Anatomy(toc);
    existing = new HashSet<>(target.objects());
    for (TocEntry entry : toc.entries()) {
      for (int used : entry.dependencies()) {
        users.computeIfAbsent(used, id -> new ArrayList<>()).add(entry);
      }
      if (entry.kind() == EntryKind.INDEX_ATTACH) {
        parentIndexes.put(Anatomy.relationName(entry), SqlText.of(toc, entry).relation(2, entry));
      }
    }
  }

  /** The draft's own obstacles, and those that only carrying it out would meet. */
  public static List<Obstacle> of(Planner.Draft draft, Target target) {
    Plan plan = draft.plan();
    List<Obstacle> obstacles = new ArrayList<>(draft.obstacles());
    if (!WholeTableOptions.inUse(plan.options())) {
      obstacles.addAll(missing(plan, target));
      obstacles.addAll(new Forecast(plan, target).rehearse());
    }
    obstacles.addAll(NewerSyntax.in(plan, target.version()));
    return obstacles.stream().distinct().toList();
  }

  /** What the plan needs of the server as a whole, and no archive has. */
  static List<Obstacle> missing(Plan plan, Target target) {
    Toc toc = plan.toc();
    List<Obstacle> obstacles = new ArrayList<>();
    for (String role : Roles.needed(plan)) {
      boolean creatable = !Roles.isPredefined(role);
      if (!target.has(ObjectClass.ROLE.named(role))
          && !(creatable && plan.has(RestoreFlag.CREATE_ROLES))) {
        obstacles.add(
            new Obstacle(
                "role \"" + toc.encoding().display(role) + "\" does not exist",
                creatable
                    ? "create the roles first, or add --create-roles"
                    : "leave out the entries that name it with -L"));
      }
    }
    for (Step step : plan.steps()) {
      TocEntry entry = step.entry();
      if (entry.kind() == EntryKind.EXTENSION
          && !target.has(ObjectClass.AVAILABLE_EXTENSION.named(entry.tag()))) {
        obstacles.add(
            new Obstacle(
                "extension \"" + toc.displayName(entry) + "\" is not available",
                "install the extension's package on the server"));
      }
      String tablespace = Objects.requireNonNullElse(entry.tablespace(), "");
      if (!tablespace.isEmpty()
          && !plan.has(RestoreFlag.NO_TABLESPACES)
          && !target.has(ObjectClass.TABLESPACE.named(tablespace))) {
        obstacles.add(
            new Obstacle(
                "tablespace \"" + toc.encoding().display(tablespace) + "\" does not exist",
                "create the tablespaces first, or add --no-tablespaces"));
      }
    }
    return obstacles;
  }

  /** Goes through the plan, keeping track of the names that exist. */
  private List<Obstacle> rehearse() {
    plan.drops().forEach(this::drop);
    for (Step step : plan.steps()) {
      TocEntry entry = step.entry();
      // A definition that is only a comment, such as that of schema public, creates nothing.
      if (!entry.definition().startsWith("--") || step.readsData()) {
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

  private void drop(TocEntry entry) {
    String sql = Objects.requireNonNullElse(entry.dropStatement(), "");
    List<ObjectName> names = anatomy.namesOf(entry);
    ObjectName topIndex = topIndexAbove(names);
    if (topIndex != null
        && !sql.isEmpty()
        && existing.contains(topIndex)
        && existing.containsAll(names)) {
      obstacles.add(
          new Obstacle(
              "%s cannot be dropped, because it is a partition's share of %s"
                  .formatted(anatomy.describe(entry), topIndex.display(toc)),
              "restore into an empty database, or accept this error"));
    }
    boolean existed = existing.removeAll(new HashSet<>(names));
    if (!existed
        && !plan.has(RestoreFlag.IF_EXISTS)
        && isJudgedByName(entry)
        && (sql.startsWith("DROP ") || sql.startsWith("ALTER "))) {
      obstacles.add(
          new Obstacle(
              anatomy.describe(entry) + " does not exist, so it cannot be dropped",
              "add --if-exists"));
    }
    // IF EXISTS has no place in front of a domain's name.
    TocEntry domain = anatomy.outermost(entry);
    if (sql.startsWith("ALTER DOMAIN ")
        && !anatomy.namesOf(domain).stream().allMatch(target::has)) {
      obstacles.add(
          new Obstacle(
              anatomy.describe(domain) + " does not exist, so its constraint cannot be dropped",
              "leave out --clean, or accept this error"));
    }
    if (Anatomy.isRelation(entry)) {
      anatomy.parts(entry).forEach(part -> anatomy.namesOf(part).forEach(existing::remove));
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
              ? anatomy.outermost(user).dumpId() != table.dumpId()
              : Anatomy.isRelation(user) && anatomy.attachedTo(user) == null;
      if (blocks && existing.contains(anatomy.namesOf(user).get(0))) {
        obstacles.add(
            new Obstacle(
                "%s cannot be dropped, because %s depends on it"
                    .formatted(anatomy.describe(table), anatomy.describe(user)),
                "select tables with -t and --with-dependents, or restore a copy with --rename-table"));
      }
    }
  }

  private void create(TocEntry entry) {
    List<ObjectName> names = anatomy.namesOf(entry);
    TocEntry whole = anatomy.whole(entry);
    boolean taken =
        names.stream().anyMatch(name -> existing.contains(name) && target.has(name))
            && isJudgedByName(entry)
            && !mayExist(entry);
    // Once a table is named, its indexes and the like add nothing.
    if (taken && (whole == null || !isCreated(whole))) {
      obstacles.add(
          new Obstacle(
              anatomy.describe(entry) + " already exists",
              "restore into an empty database, or add --clean to replace what exists"));
    }
    if (entry.kind() != EntryKind.SHELL_TYPE) {
      existing.addAll(names);
    }
    created.add(entry.dumpId());
  }

  private void checkNeeds(Step step) {
    TocEntry entry = step.entry();
    List<ObjectName> needs = new ArrayList<>();
    if (entry.kind() == EntryKind.TABLE_DATA || entry.kind() == EntryKind.SEQUENCE_SET) {
      needs.add(Anatomy.relationName(entry));
    } else if (step.schema() && ObjectClass.of(entry) != null) {
      String schema = Objects.requireNonNullElse(entry.schema(), "");
      if (!schema.isEmpty() && !schema.equals("pg_catalog")) {
        needs.add(ObjectClass.SCHEMA.named(schema));
      }
      anatomy.dependencies(entry).stream()
          .filter(used -> isJudgedByName(used) && !isCreated(used) && anatomy.whole(used) == null)
          .filter(used -> toc.indexOf(used.dumpId()) < toc.indexOf(entry.dumpId()))
          .filter(used -> used.kind() != EntryKind.DATABASE)
          .forEach(used -> needs.add(anatomy.namesOf(used).get(0)));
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
      case CHECK_CONSTRAINT, CONSTRAINT -> Anatomy.isRelation(anatomy.outermost(entry));
      default -> !anatomy.namesOf(entry).isEmpty() && !"pg_catalog".equals(entry.schema());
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
