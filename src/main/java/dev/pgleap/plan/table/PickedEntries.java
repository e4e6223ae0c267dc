package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.EntryMap;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.ObjectLookup;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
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
final class PickedEntries {
  private final Toc toc;
  private final Catalog catalog;
  private final @Nullable Target target;
  private final List<Step.OfEntry> order;
  private final EntryMap<Step.OfEntry> allowed;
  private final EntryMap<TocEntry> versions;

  /** By dump ID: the derived steps that follow an entry's place in the order. */
  private final Map<Integer, List<Step.OfEntry>> behind = new HashMap<>();

  /** By dump ID: the setting in which a script notes whether the entry is to run. */
  private final Map<Integer, String> flagSettings = new HashMap<>();

  private final StringBuilder inspection = new StringBuilder();

  /** The steps are all that the options allow, whatever their names. */
  PickedEntries(Catalog catalog, @Nullable Target target, List<Step.OfEntry> steps) {
    toc = catalog.toc();
    this.catalog = catalog;
    this.target = target;
    order = steps;
    allowed = new EntryMap<>(toc);
    versions = new EntryMap<>(toc);
    steps.forEach(step -> allowed.put(step.entry(), step));
  }

  boolean isAllowed(TocEntry entry) {
    return allowed.get(entry) != null;
  }

  boolean isPicked(TocEntry entry) {
    return versions.get(entry) != null;
  }

  /** Whether the entry will run, at least if a script's check lets it. */
  boolean runs(TocEntry entry) {
    return isPicked(entry) && isAllowed(entry);
  }

  /** Picks just this entry, or a new version of it. */
  void put(TocEntry entry) {
    versions.put(entry, entry);
  }

  /** Picks a derived entry, to run where the archive's entry would, if the options allow that. */
  void addBehind(TocEntry archived, TocEntry derived) {
    Step.OfEntry model = allowed.get(archived);
    if (model != null) {
      Step.OfEntry step = model.with(derived);
      allowed.put(derived, step);
      behind.computeIfAbsent(archived.dumpId(), id -> new ArrayList<>()).add(step);
      put(derived);
    }
  }

  /** Picks an entry and those of its parts, at any depth, that pass the test. */
  List<TocEntry> add(TocEntry entry, Predicate<TocEntry> test) {
    List<TocEntry> added = new ArrayList<>(List.of(entry));
    for (int next = 0; next < added.size(); next++) {
      put(added.get(next));
      catalog.parts(added.get(next)).stream().filter(test).forEach(added::add);
    }
    return added;
  }

  /** Picks an entry with all its parts, provided that all conditions hold. */
  List<TocEntry> addIf(List<Condition> conditions, TocEntry entry) {
    return addIf(conditions, entry, part -> true);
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
      added.forEach(each -> flagSettings.put(each.dumpId(), setting));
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
  List<Step.OfEntry> steps() {
    List<Step.OfEntry> steps = new ArrayList<>();
    for (Step.OfEntry step : order) {
      addIfPicked(step, steps);
      behind.getOrDefault(step.entry().dumpId(), List.of()).forEach(own -> addIfPicked(own, steps));
    }
    return steps;
  }

  private void addIfPicked(Step.OfEntry step, List<Step.OfEntry> steps) {
    TocEntry entry = versions.get(step.entry());
    if (entry != null) {
      steps.add(step.with(entry));
    }
  }

  /** The SQL with which a script looks at its target before all else; empty if it need not. */
  String inspection() {
    return inspection.isEmpty() ? "" : Snippets.block(inspection.toString().strip());
  }

  /** Whether a script finds out only when it runs if the entry is to. */
  boolean isConditional(TocEntry entry) {
    return flagSettings.containsKey(entry.dumpId());
  }

  /** SQL that runs just if the entry does. */
  String alongWith(TocEntry entry, String sql) {
    String setting = flagSettings.get(entry.dumpId());
    return setting == null
        ? sql
        : Snippets.onlyIf("pg_catalog.current_setting(" + setting + ")::bool", sql);
  }

  /** SQL that runs just if a condition, which must be one that may hold, does. */
  String provided(Condition condition, String sql) {
    return target == null ? Snippets.onlyIf(sql(condition), sql) : sql;
  }

  /** Moves an entry's SQL, with the command that sets its owner, behind its script's check. */
  Step.OfEntry guarded(Step.OfEntry step, boolean keepsOwners) throws PgleapException {
    TocEntry entry = step.entry();
    if (!isConditional(entry) || !(step instanceof Step.Define define)) {
      return step;
    }
    String sql = entry.definition();
    if (keepsOwners && define.setsOwner()) {
      String owner = Quoting.identifier(Objects.requireNonNull(entry.owner()));
      sql += EntrySql.ownedObject(entry).map(it -> "ALTER " + it + " OWNER TO " + owner).orElse("");
    }
    return new Step.Define(entry.withDefinition(alongWith(entry, sql)), define.content(), false);
  }

  private String sql(List<Condition> conditions) {
    return conditions.stream().map(this::sql).collect(Collectors.joining(" AND "));
  }

  private String sql(Condition condition) {
    return (condition.exists() ? "" : "NOT ") + ObjectLookup.exists(toc, condition.object());
  }
}
