package dev.pgleap.restore.merge;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Moves the sequences of tables that got rows forward, where they are behind. */
final class Sequences {
  /** For a sequence of which the archive has no value: past the inserted rows. */
  private static final String PAST_ROWS =
      """
      SELECT pg_catalog.setval(seqrelid::pg_catalog.regclass, furthest)
      FROM %s live, pg_catalog.pg_sequence, LATERAL (
        SELECT CASE WHEN seqincrement > 0 THEN pg_catalog.max(s.%s) ELSE pg_catalog.min(s.%2$s) END
        FROM %s AND s.%2$s BETWEEN seqmin AND seqmax) inserted(furthest)
      WHERE seqrelid = live.tableoid AND CASE WHEN furthest = last_value THEN NOT is_called
        ELSE (furthest > last_value) = (seqincrement > 0) END
      """;

  private Sequences() {}

  /** No rollback undoes this, so it comes last. */
  static void advance(
      Transaction transaction, Plan plan, List<StagedTable> tables, MessageListener messages)
      throws IOException {
    Map<ObjectName, String> toArchivedValue = new HashMap<>();
    for (Step.OfEntry step : plan.entrySteps()) {
      if (step.is(EntryKind.SEQUENCE_SET)) {
        toArchivedValue.put(Catalog.relationName(step.entry()), step.entry().definition());
      }
    }
    for (StagedTable table : tables) {
      for (LiveTable.Field field : table.table().live().fields()) {
        ObjectName sequence = field.sequence();
        if (sequence == null
            || table.inserts() == 0
            || !table.columns().written().contains(field.name())) {
          continue;
        }
        String column = Quoting.identifier(field.name());
        String sql =
            toArchivedValue.getOrDefault(
                sequence, PAST_ROWS.formatted(sequence.sql(), column, table.chosenRows()));
        try {
          transaction.connection().atomically(() -> transaction.execute(sql));
        } catch (SqlError e) {
          String text =
              "sequence %s may be behind the rows of %s, and could not be moved: %s"
                  .formatted(
                      sequence.display(plan.toc()),
                      table.name(),
                      plan.toc().encoding().display(e.primaryMessage()));
          Cause.SEQUENCE_BEHIND.tell(
              messages,
              Finding.Kind.WARNING,
              plan.toc(),
              table.table().entry(),
              Message.warning(text, "check it, and move it forward with setval"));
        }
      }
    }
  }
}
