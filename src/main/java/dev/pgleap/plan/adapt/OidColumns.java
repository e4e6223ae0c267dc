package dev.pgleap.plan.adapt;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives the OIDs in the rows of {@code pg_dump --oids} a column, since keys may refer to them. */
final class OidColumns {
  private static final String FROM_STDIN = "FROM stdin;\n";
  private static final String WITH_OIDS = "WITH OIDS " + FROM_STDIN;

  private OidColumns() {}

  static Plan kept(Plan plan, int serverVersion, Changes changes) {
    boolean ordinary = serverVersion >= 12_00_00;
    Map<ObjectName, String> alterations = new LinkedHashMap<>();
    for (TocEntry data : plan.dataEntries()) {
      if (hasOids(data)) {
        ObjectName table = Catalog.relationName(data);
        String how = ordinary ? " ADD COLUMN IF NOT EXISTS oid oid;\n" : " SET WITH OIDS;\n";
        alterations.put(table, "ALTER TABLE " + table.sql() + how);
        changes.adapted(
            Cause.WITH_OIDS,
            data,
            "keeping the OIDs of table %s in %s column, oid"
                .formatted(table.display(plan.toc()), ordinary ? "an ordinary" : "its system"),
            ordinary ? "new rows get none; drop the column if nothing refers to it" : null);
      }
    }
    List<Step> steps = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (step instanceof Step.Define table && table.is(EntryKind.TABLE)) {
        String alteration = alterations.remove(Catalog.relationName(table.entry()));
        if (alteration != null) {
          step = table.with(table.entry().withDefinition(table.entry().definition() + alteration));
        }
      } else if (step instanceof Step.Load load && hasOids(load.entry()) && ordinary) {
        step =
            load.with(load.entry().with(copy -> copy.copyStatement = oidFirst(plan, load.entry())));
      }
      steps.add(step);
    }
    // What is left is for tables that the target has already.
    alterations.forEach(
        (table, sql) ->
            steps.add(
                0,
                new Step.Change(
                    Step.Verb.ALTER, EntryKind.TABLE, table.schema(), table.name(), sql)));
    return plan.with(plan.drops(), steps);
  }

  private static boolean hasOids(TocEntry data) {
    return data.copyStatement().endsWith(WITH_OIDS);
  }

  private static String oidFirst(Plan plan, TocEntry data) {
    String copy = data.copyStatement();
    SqlText sql = new SqlText(plan.toc(), copy.substring(0, copy.length() - WITH_OIDS.length()));
    int list = sql.nameEnd(1);
    return (sql.is(list, "(") ? sql.with(Map.of(list, "(oid, ")) : sql.sql() + "(oid) ")
        + FROM_STDIN;
  }
}
