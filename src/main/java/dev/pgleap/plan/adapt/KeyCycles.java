package dev.pgleap.plan.adapt;

import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Loads existing tables whose foreign keys form a cycle: the keys are dropped, the rows loaded and
 * the keys added again. That comes first and is one transaction, so no failure can lose a key.
 */
public final class KeyCycles {
  /** Keeps the SQL that adds the keys again in a setting that lasts as long as the transaction. */
  private static final String DROP =
      """
      DECLARE
        k record;
        again text := '';
      BEGIN
        FOR k IN SELECT conrelid::pg_catalog.regclass AS tab, conname,
              pg_catalog.pg_get_constraintdef(oid) AS definition,
              pg_catalog.obj_description(oid, 'pg_constraint') AS remark
            FROM pg_catalog.pg_constraint
            WHERE conislocal AND (conrelid, conname::text) IN (%s) ORDER BY oid LOOP
          again := again || pg_catalog.format(
            'ALTER TABLE %%1$s ADD CONSTRAINT %%2$I %%3$s; COMMENT ON CONSTRAINT %%2$I ON %%1$s IS %%4$L;',
            k.tab, k.conname, k.definition, k.remark);
          EXECUTE pg_catalog.format('ALTER TABLE %%s DROP CONSTRAINT %%I', k.tab, k.conname);
        END LOOP;
        PERFORM pg_catalog.set_config('pgleap.keys', again, true);
      END;\
      """;

  private static final String LABEL = "keys that form a cycle";

  /** The old archive's search path changes from table to table, and so must not shorten names. */
  private static final String SCHEMA = "pg_catalog";

  private static final Step ADD_AGAIN =
      new Step.Change(
          Step.Verb.CREATE,
          EntryKind.FK_CONSTRAINT,
          SCHEMA,
          LABEL,
          "SET CONSTRAINTS ALL IMMEDIATE;\n"
              + Snippets.block("EXECUTE pg_catalog.current_setting('pgleap.keys');"));

  private final Plan plan;
  private final TargetFacts facts;

  /** A partition tree counts as one table. */
  private final Map<ObjectName, List<TocEntry>> loads = new HashMap<>();

  private final Map<ObjectName, Set<ObjectName>> referenced = new HashMap<>();

  private KeyCycles(Plan plan, TargetFacts facts) {
    this.plan = plan;
    this.facts = facts;
    for (TocEntry data : plan.dataEntries()) {
      loads.computeIfAbsent(tableOf(data), table -> new ArrayList<>()).add(data);
    }
    for (TargetFacts.ForeignKey key : facts.foreignKeys()) {
      ObjectName parent = facts.partitionRoot(key.referenced());
      if (loads.containsKey(parent)) {
        referenced
            .computeIfAbsent(facts.partitionRoot(key.table()), table -> new HashSet<>())
            .add(parent);
      }
    }
  }

  /** Takes a plan whose loads are in the order of their keys, as far as there is one. */
  public static Plan broken(Plan plan, TargetFacts facts, MessageListener messages) {
    return !plan.settings().adapts()
            || areKeysOff(plan, facts)
            || plan.steps().stream().anyMatch(step -> step.is(EntryKind.TABLE))
        ? plan
        : new KeyCycles(plan, facts).rewrite(new Changes(plan.toc(), messages));
  }

  /** Only a superuser can turn keys off; for others, {@code --adapt} leaves them on. */
  public static boolean areKeysOff(Plan plan, TargetFacts facts) {
    return plan.settings().loading().disablesTriggers()
        && (facts.user().isSuperuser() || !plan.settings().adapts());
  }

  /** How many of the first steps must be one transaction. */
  public static int inseparable(List<Step> steps) {
    return steps.indexOf(ADD_AGAIN) + 1;
  }

  private Plan rewrite(Changes changes) {
    Toc toc = plan.toc();
    Set<ObjectName> early = new HashSet<>();
    List<String> keys = new ArrayList<>();
    for (TargetFacts.ForeignKey key : facts.foreignKeys()) {
      ObjectName table = facts.partitionRoot(key.table());
      ObjectName parent = facts.partitionRoot(key.referenced());
      if (loads.containsKey(parent)
          && (table.equals(parent)
              ? takesManyStatements(table)
              : reachedFrom(parent).contains(table))) {
        early.addAll(reachedFrom(parent));
        keys.add(
            "(%s::pg_catalog.regclass::pg_catalog.oid, %s)"
                .formatted(
                    Snippets.literal(toc, key.table().sql()), Snippets.literal(toc, key.name())));
        changes.adapted(
            Cause.REFERENCED_ROWS_MISSING,
            null,
            "dropping foreign key %s on %s while the rows load, and adding it again: it is in a cycle"
                .formatted(changes.name(key.name()), table.display(toc)),
            null);
      }
    }
    if (keys.isEmpty()) {
      return plan;
    }
    List<Step> steps = new ArrayList<>();
    List<Step> later = new ArrayList<>();
    String drop = Snippets.block(DROP.formatted(String.join(", ", keys)));
    steps.add(new Step.Change(Step.Verb.DROP, EntryKind.FK_CONSTRAINT, SCHEMA, LABEL, drop));
    int added = 0;
    for (Step step : plan.steps()) {
      if (step instanceof Step.Change change && change.kind() == EntryKind.ROLE) {
        steps.add(added++, step);
      } else {
        (step instanceof Step.Load load && early.contains(tableOf(load.entry())) ? steps : later)
            .add(step);
      }
    }
    steps.add(ADD_AGAIN);
    steps.addAll(later);
    return plan.with(plan.drops(), steps);
  }

  /** A key is checked at the end of each statement, so one COPY may refer to its own later rows. */
  private boolean takesManyStatements(ObjectName table) {
    List<TocEntry> data = loads.getOrDefault(table, List.of());
    return data.size() > 1 || data.stream().anyMatch(it -> it.copyStatement().isEmpty());
  }

  private Set<ObjectName> reachedFrom(ObjectName table) {
    Set<ObjectName> seen = new HashSet<>(Set.of(table));
    Deque<ObjectName> open = new ArrayDeque<>(seen);
    while (!open.isEmpty()) {
      referenced.getOrDefault(open.pop(), Set.of()).stream().filter(seen::add).forEach(open::push);
    }
    return seen;
  }

  private ObjectName tableOf(TocEntry data) {
    return facts.partitionRoot(Catalog.relationName(data));
  }
}
