package dev.pgleap.restore.database;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Warns of a sequence that would hand out values which the rows just loaded have. */
final class LaggingSequences {
  /** The columns that own a sequence or have it in their default, and their heirs. */
  private static final String COLUMNS =
      """
      WITH RECURSIVE link(sequence, rel, number) AS (
        SELECT objid, refobjid, refobjsubid FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype IN ('a', 'i')
        UNION
        SELECT d.refobjid, a.adrelid, a.adnum FROM pg_attrdef a JOIN pg_depend d
          ON d.classid = a.tableoid AND d.objid = a.oid AND d.refclassid = 'pg_class'::regclass
      ), fed(schema, sequence, rel, name) AS (
        SELECT n.nspname, s.relname, link.rel, a.attname FROM link
        JOIN pg_class s ON s.oid = link.sequence AND s.relkind = 'S'
        JOIN pg_namespace n ON n.oid = s.relnamespace
        JOIN pg_attribute a ON a.attrelid = link.rel AND a.attnum = link.number
        UNION
        SELECT schema, sequence, inhrelid, name FROM fed JOIN pg_inherits ON inhparent = fed.rel
      )
      SELECT fed.schema, fed.sequence, n.nspname, t.relname, fed.name
      FROM fed JOIN pg_class t ON t.oid = fed.rel JOIN pg_namespace n ON n.oid = t.relnamespace
      ORDER BY 1, 2, 3, 4
      """;

  /** The server refuses this for a column that holds no numbers, which counts as false. */
  private static final String LAGS =
      """
      SELECT CASE WHEN %4$s > 0 THEN (SELECT max(%3$s) FROM ONLY %2$s) - is_called::int >= last_value
        ELSE (SELECT min(%3$s) FROM ONLY %2$s) + is_called::int <= last_value END
      FROM %1$s s
      """;

  private LaggingSequences() {}

  /** Looks only at tables that were there before, and at sequences that the plan does not set. */
  static void warn(RestoreContext context, JobConnection connection) throws IOException {
    Map<ObjectName, TocEntry> loaded = new HashMap<>();
    Set<ObjectName> settled = new HashSet<>();
    for (Step.OfEntry step : context.plan().entrySteps()) {
      if (step.is(EntryKind.TABLE_DATA) && !context.tables().createdTableOf(step.entry())) {
        loaded.put(Catalog.relationName(step.entry()), step.entry());
      } else if (step.is(EntryKind.SEQUENCE_SET)) {
        settled.add(Catalog.relationName(step.entry()));
      }
    }
    if (loaded.isEmpty()) {
      return;
    }
    Toc toc = context.plan().toc();
    String increment =
        connection.session().serverVersion() >= 10_00_00
            ? "(SELECT seqincrement FROM pg_sequence WHERE seqrelid = s.tableoid)"
            : "increment_by";
    for (List<@Nullable String> row : columns(connection)) {
      ObjectName sequence = ObjectClass.RELATION.named(row.get(0), String.valueOf(row.get(1)));
      ObjectName table = ObjectClass.RELATION.named(row.get(2), String.valueOf(row.get(3)));
      String column = Quoting.identifier(String.valueOf(row.get(4)));
      if (loaded.containsKey(table)
          && !settled.contains(sequence)
          && connection.confirms(LAGS.formatted(sequence.sql(), table.sql(), column, increment))) {
        settled.add(sequence);
        String text =
            "sequence %s is behind the values in %s.%s, so new rows may get the same ones"
                .formatted(
                    sequence.display(toc), table.display(toc), toc.encoding().display(column));
        Cause.SEQUENCE_BEHIND.warn(context.messages(), toc, loaded.get(table), text);
      }
    }
  }

  /** The rows are in, so a catalog that may not be read must not fail the restore. */
  private static List<List<@Nullable String>> columns(JobConnection connection) throws IOException {
    try {
      return connection.session().query(COLUMNS);
    } catch (SqlError refusal) {
      return List.of();
    }
  }
}
