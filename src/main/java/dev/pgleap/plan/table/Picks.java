package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.Anatomy;
import dev.pgleap.plan.Entries;
import dev.pgleap.plan.EntryMap;
import dev.pgleap.plan.EntrySql;
import dev.pgleap.plan.Roles;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.target.ObjectName;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The entries picked so far for a whole-table restore. Some are picked only if the target has or
 * lacks an object. A script cannot see its target, so there those checks become part of the SQL.
 */
final class Picks {
  private final Toc toc;
  private final Anatomy anatomy;
  private final @Nullable Target target;
  private final List<Step> order;
  private final EntryMap<Step> allowed;
  private final EntryMap<TocEntry> picked;

  /** By dump ID: the made-up steps that follow an entry's place in the order. */
  private final Map<Integer, List<Step>> behind = new HashMap<>();

  /** By dump ID: the setting in which a script notes whether the entry is to run. */
  private final Map<Integer, String> switches = new HashMap<>();

  private final StringBuilder inspection = new StringBuilder();

  /** That the target has, or lacks, an object. */
  record Condition(ObjectName object, boolean exists) {
    static Condition has(ObjectName object) {
      return new Condition(object, true);
    }

    static Condition lacks(ObjectName object) {
      return new Condition(object, false);
    }

    Condition negated() {
      return new Condition(object, !exists);
    }
  }

  /** The steps are all that the options allow, whatever their names. */
  Picks(Toc toc, Anatomy anatomy, @Nullable Target target, List<Step> steps) {
    this.toc = toc;
    this.anatomy = anatomy;
    this.target = target;
    order = steps;
    allowed = new EntryMap<>(toc);
    picked = new EntryMap<>(toc);
    steps.forEach(step -> allowed.put(step.entry(), step));
  }

  boolean isAllowed(TocEntry entry) {
    return allowed.get(entry) != null;
  }

  boolean isPicked(TocEntry entry) {
    return picked.get(entry) != null;
  }

  /** Whether the entry will run, at least if a script's check lets it. */
  boolean runs(TocEntry entry) {
    return isPicked(entry) && isAllowed(entry);
  }

  /** Picks just this entry, or a new version of it. */
  void put(TocEntry entry) {
    picked.put(entry, entry);
  }

  /** Picks a made-up entry, to run where the archive's entry would, if the options allow that. */
  void addBehind(TocEntry archived, TocEntry madeUp) {
    Step model = allowed.get(archived);
    if (model != null) {
      Step step = new Step(madeUp, model.schema(), model.data(), model.statistics());
      allowed.put(madeUp, step);
      behind.computeIfAbsent(archived.dumpId(), id -> new ArrayList<>()).add(step);
      put(madeUp);
    }
  }

  /** Picks an entry and those of its parts, at any depth, that pass the test. */
  List<TocEntry> add(TocEntry entry, Predicate<TocEntry> test) {
    List<TocEntry> added = new ArrayList<>(List.of(entry));
    for (int next = 0; next < added.size(); next++) {
      put(added.get(next));
      anatomy.parts(added.get(next)).stream().filter(test).forEach(added::add);
    }
    return added;
  }

  /** As {@link #add}, provided that all conditions hold; otherwise nothing is added. */
  List<TocEntry> addIf(List<Condition> conditions, TocEntry entry, Predicate<TocEntry> test) {
    if (!conditions.stream().allMatch(this::mayHold)) {
      return List.of();
    }
    List<TocEntry> added = add(entry, test);
    if (target == null && !conditions.isEmpty()) {
      String setting = "'pgleap.entry_" + entry.dumpId() + "'";
      inspection.append(
          "PERFORM pg_catalog.set_config(%s, (%s)::text, true);\n"
              .formatted(setting, sql(conditions)));
      added.forEach(each -> switches.put(each.dumpId(), setting));
    }
    return added;
  }

  /** Has a script warn where all conditions hold. False if the target is known instead. */
  boolean warnsInScript(List<Condition> conditions, String text) {
    if (target == null) {
      String message =
          Snippets.literal(toc, toc.encoding().raw(text).orElse(text.replaceAll("[^ -~]", "?")));
      inspection.append(
          "IF %s THEN RAISE WARNING USING MESSAGE = %s;\nEND IF;\n"
              .formatted(sql(conditions), message));
    }
    return target == null;
  }

  /** True for any condition where the target is unknown. */
  boolean mayHold(Condition condition) {
    return target == null || target.has(condition.object()) == condition.exists();
  }

  /** Whether the target is known to have the object. */
  boolean targetHas(ObjectName object) {
    return !mayHold(Condition.lacks(object));
  }

  /** What will run, in the archive's order. */
  List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    for (Step step : order) {
      addIfPicked(step, steps);
      behind.getOrDefault(step.entry().dumpId(), List.of()).forEach(own -> addIfPicked(own, steps));
    }
    return steps;
  }

  private void addIfPicked(Step step, List<Step> steps) {
    TocEntry entry = picked.get(step.entry());
    if (entry != null) {
      steps.add(new Step(entry, step.schema(), step.data(), step.statistics()));
    }
  }

  /** The SQL with which a script looks at its target before all else; empty if it need not. */
  String inspection() {
    return inspection.isEmpty() ? "" : Snippets.block(inspection.toString().strip());
  }

  /** SQL that runs just if the entry does. */
  String alongWith(TocEntry entry, String sql) {
    String setting = switches.get(entry.dumpId());
    return setting == null ? sql : onlyIf("pg_catalog.current_setting(" + setting + ")::bool", sql);
  }

  /** SQL that runs just if a condition, which must be one that may hold, does. */
  String provided(Condition condition, String sql) {
    return target == null ? onlyIf(sql(condition), sql) : sql;
  }

  /** Moves an entry's SQL, with the command that sets its owner, behind its script's check. */
  TocEntry guarded(TocEntry entry, boolean setsOwner) throws PgleapException {
    if (!switches.containsKey(entry.dumpId())) {
      return entry;
    }
    String sql = entry.definition();
    if (setsOwner && Roles.canBeHandedOver(entry)) {
      String owner = Quoting.identifier(Objects.requireNonNull(entry.owner()));
      sql += EntrySql.ownedObject(entry).map(it -> "ALTER " + it + " OWNER TO " + owner).orElse("");
    }
    // Under -O the definition of a schema is not the one that its entry has.
    EntryKind kind = entry.kind() == EntryKind.SCHEMA ? EntryKind.OTHER : entry.kind();
    return Entries.withSql(entry, kind, alongWith(entry, sql), null, "");
  }

  private String sql(List<Condition> conditions) {
    return conditions.stream().map(this::sql).collect(Collectors.joining(" AND "));
  }

  private String sql(Condition condition) {
    return (condition.exists() ? "" : "NOT ") + condition.object().exists(toc);
  }

  private static String onlyIf(String condition, String sql) {
    return Snippets.block(
        "IF %s THEN EXECUTE %s;\nEND IF;".formatted(condition, Snippets.dollarQuoted(sql)));
  }
}
