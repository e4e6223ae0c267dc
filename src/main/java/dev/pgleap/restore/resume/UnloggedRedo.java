package dev.pgleap.restore.resume;

import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.restore.DefinitionWriter;
import dev.pgleap.restore.session.Errors;
import dev.pgleap.restore.session.TableOutcomes;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The finished work that a server crash has undone: it empties unlogged tables and resets unlogged
 * sequences. Triggers and constraints that came after those rows must not see them arrive again, so
 * they are dropped, to be restored once more.
 */
final class UnloggedRedo {
  private final Plan plan;
  private final Catalog catalog;
  private final Set<Integer> emptiedTables = new HashSet<>();
  private final Set<Integer> dumpIds = new HashSet<>();
  private final List<String> undo = new ArrayList<>();

  /** Data to load into a table that others have written to. */
  private final List<TocEntry> withNewerRows = new ArrayList<>();

  /** Data whose table has rows of which a version 1 journal cannot tell where they are from. */
  private final List<TocEntry> withUnknownRows = new ArrayList<>();

  UnloggedRedo(
      Plan plan,
      TableOutcomes tables,
      Journal journal,
      Session session,
      List<Step.OfEntry> finished,
      List<TocEntry> dataToCome)
      throws IOException {
    this.plan = plan;
    catalog = plan.catalog().get();
    Relations relations = new Relations(session);
    for (Step.OfEntry step : finished) {
      TocEntry entry = step.entry();
      if (!relations.isUnlogged(entry)) {
        continue;
      }
      if (entry.kind() == EntryKind.SEQUENCE_SET && !journal.isSinceCrash(entry)) {
        dumpIds.add(entry.dumpId());
      } else if (step instanceof Step.Load && hasNoPages(entry, session)) {
        reload(entry);
      } else if (step instanceof Step.Load && !journal.isSinceCrash(entry)) {
        reload(entry);
        if (mayHaveRows(entry, session)) {
          (journal.recordsCrashes() ? withNewerRows : withUnknownRows).add(entry);
        }
      }
    }
    // A load is atomic, so these rows are not ours. They may have stopped the last run.
    for (TocEntry data : dataToCome) {
      if (relations.isUnlogged(data) && mayHaveRows(data, session)) {
        withNewerRows.add(data);
      }
    }
    refuseToEmptyOthersTables(tables);
    finished.forEach(step -> undoIfInTheWay(step.entry()));
  }

  /** The entries to restore again. */
  Set<Integer> dumpIds() {
    return dumpIds;
  }

  /** Removes what is in the way of the rows. */
  String undoSql() {
    List<String> tables = withUnknownRows.stream().map(data -> "ONLY " + sqlName(data)).toList();
    return String.join("", undo)
        + (tables.isEmpty() ? "" : "TRUNCATE " + String.join(", ", tables) + ";\n");
  }

  /** Newer rows may take the archive's keys, and such a failure must not count as done. */
  void protectNewerRows(Errors errors) {
    for (TocEntry data : withNewerRows) {
      errors.stopAt(
          data,
          "unlogged table %s has rows that are not from the archive: move them away, then run the same command again"
              .formatted(plan.toc().displayName(data)));
    }
  }

  /** What the user should know once {@link #undoSql} has run. */
  List<Message> warnings() {
    List<Message> warnings = new ArrayList<>();
    for (TocEntry data : withNewerRows) {
      String text =
          "unlogged table %s has rows that are not from the archive; they stay, and the archive's are added";
      warnings.add(Message.warning(text.formatted(plan.toc().displayName(data)), null));
    }
    for (TocEntry data : withUnknownRows) {
      String text =
          "unlogged table %s is emptied and loaded again, as a version 1 journal cannot rule out a server crash; any rows that others wrote to it are gone";
      warnings.add(Message.warning(text.formatted(plan.toc().displayName(data)), null));
    }
    return warnings;
  }

  private void refuseToEmptyOthersTables(TableOutcomes tables) throws PgleapException {
    for (TocEntry data : withUnknownRows) {
      if (!tables.createdTableOf(data)) {
        throw new PgleapException(
            "a version 1 journal cannot tell whether unlogged table %s still has the archive's rows"
                .formatted(plan.toc().displayName(data)),
            "save any rows that are not from the archive, TRUNCATE it, and run the same command again");
      }
    }
  }

  private boolean hasNoPages(TocEntry data, Session session) throws IOException {
    return session.isTrue(
        "SELECT pg_catalog.pg_relation_size(" + plan.toc().literal(sqlName(data)) + ") = 0");
  }

  /** Privileges or row security may keep us from looking. */
  private boolean mayHaveRows(TocEntry data, Session session) throws IOException {
    try {
      return !hasNoPages(data, session)
          && session.isTrue(
              "SET LOCAL row_security = off; SELECT true FROM ONLY " + sqlName(data) + " LIMIT 1");
    } catch (SqlError notAllowed) {
      return true;
    }
  }

  private static String sqlName(TocEntry data) {
    return Quoting.qualified(data.schema(), data.tag());
  }

  private void reload(TocEntry data) {
    dumpIds.add(data.dumpId());
    for (TocEntry table : catalog.tablesUsedBy(data)) {
      emptiedTables.add(table.dumpId());
      catalog.hierarchy().ancestors(table).forEach(parent -> emptiedTables.add(parent.dumpId()));
    }
  }

  private void undoIfInTheWay(TocEntry entry) {
    String sql =
        switch (entry.kind()) {
          case TRIGGER, FK_CONSTRAINT, CHECK_CONSTRAINT -> entry.dropStatement();
          case ROW_SECURITY -> DefinitionWriter.alterTable(entry) + "DISABLE ROW LEVEL SECURITY;\n";
          default -> null;
        };
    if (sql != null
        && catalog.tablesUsedBy(entry).stream().anyMatch(t -> emptiedTables.contains(t.dumpId()))) {
      // Archives before 1.13 leave the schema out of their statements.
      String schema = Quoting.identifier(String.valueOf(entry.schema()));
      undo.add(0, "SET LOCAL search_path = " + schema + ";\n" + sql);
      dumpIds.add(entry.dumpId());
    } else if (entry.kind() == EntryKind.COMMENT
        && entry.dependencies().stream().anyMatch(dumpIds::contains)) {
      dumpIds.add(entry.dumpId());
    }
  }
}
