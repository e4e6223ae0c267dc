package dev.pgleap.plan;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.TableHierarchy;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rewrite of {@code --analyze}: a step for each table that gets rows, and those above it. */
final class Analysis {
  /** Before that, ANALYZE of a partitioned table always does its partitions too. */
  private static final int FIRST_WITH_ONLY = 18_00_00;

  /** For tables that the restore does not create: only the target knows their parents. */
  private static final String LIVE_PARENTS =
      """
      DECLARE
        parent pg_catalog.regclass;
      BEGIN
        FOR parent IN WITH RECURSIVE above (id) AS (
            SELECT inhparent FROM pg_catalog.pg_inherits WHERE inhrelid = ANY (ARRAY[
              %s]::pg_catalog.oid[])
            UNION SELECT inhparent FROM pg_catalog.pg_inherits, above WHERE inhrelid = id)
          SELECT id FROM above LOOP
          EXECUTE '%s' || parent;
        END LOOP;
      END;\
      """;

  private Analysis() {}

  static Plan added(Plan plan, @Nullable Target target, MessageListener messages) {
    boolean only = target != null && target.version() >= FIRST_WITH_ONLY;
    String command = only ? "ANALYZE ONLY " : "ANALYZE ";
    Catalog catalog = plan.catalog().get();
    TableHierarchy hierarchy = catalog.hierarchy();
    Map<Integer, TocEntry> created = new HashMap<>();
    Map<String, TocEntry> parents = new LinkedHashMap<>();
    List<TocEntry> filled = new ArrayList<>();
    List<String> live = new ArrayList<>();
    for (Step.OfEntry step : plan.entrySteps()) {
      if (step.is(EntryKind.TABLE)) {
        created.put(step.entry().dumpId(), step.entry());
      }
    }
    for (Step.OfEntry step : plan.entrySteps()) {
      if (!step.is(EntryKind.TABLE_DATA) && !step.is(EntryKind.MATERIALIZED_VIEW_DATA)) {
        continue;
      }
      TocEntry table = catalog.whole(step.entry());
      if (table != null && table.kind() == EntryKind.FOREIGN_TABLE) {
        continue;
      }
      boolean doneWithParent = false;
      if (table != null && created.containsKey(table.dumpId())) {
        for (TocEntry above : hierarchy.ancestors(table)) {
          TocEntry parent = created.get(above.dumpId());
          if (parent != null) {
            TocEntry higher = hierarchy.partitionParent(above);
            if (only || higher == null || !created.containsKey(higher.dumpId())) {
              parents.put(name(parent), parent);
            }
            doneWithParent |= !only && Catalog.isPartitioned(parent);
          }
        }
      } else if (step.is(EntryKind.TABLE_DATA)) {
        live.add(
            "pg_catalog.to_regclass(" + Snippets.literal(plan.toc(), name(step.entry())) + ')');
      }
      if (!doneWithParent) {
        filled.add(step.entry());
      }
    }
    // Parents come first, since they take longest.
    Map<String, TocEntry> tables = new LinkedHashMap<>(parents);
    filled.forEach(data -> tables.putIfAbsent(name(data), data));
    if (tables.isEmpty()) {
      messages.report(Message.warning("--analyze does nothing, since no rows are restored", null));
    }
    List<Step> steps = new ArrayList<>(plan.steps());
    tables.forEach(
        (name, table) -> steps.add(new Step.Analyze(table.label(), command + name + ';')));
    if (!live.isEmpty()) {
      String sql = LIVE_PARENTS.formatted(String.join(",\n      ", live), command);
      steps.add(new Step.Analyze("parents in the target", Snippets.block(sql)));
    }
    return plan.with(plan.drops(), steps);
  }

  private static String name(TocEntry relation) {
    return Catalog.relationName(relation).sql();
  }
}
