package dev.pgleap.restore.resume;

import dev.pgleap.db.Session;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.TableFamilies;
import dev.pgleap.restore.DefinitionWriter;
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
  private final TableFamilies families;
  private final Set<Integer> emptiedTables = new HashSet<>();
  private final Set<Integer> dumpIds = new HashSet<>();
  private final List<String> undo = new ArrayList<>();

  UnloggedRedo(Plan plan, TableFamilies families, List<Step> finished, Session session)
      throws IOException {
    this.families = families;
    Relations relations = new Relations(session);
    for (Step step : finished) {
      TocEntry entry = step.entry();
      if (entry.kind() == EntryKind.SEQUENCE_SET && relations.isUnlogged(entry)) {
        dumpIds.add(entry.dumpId());
      } else if (step.readsData() && relations.isUnlogged(entry) && isEmpty(entry, session, plan)) {
        reload(entry);
      }
    }
    finished.forEach(step -> undoIfInTheWay(step.entry()));
  }

  /** The entries to restore again. */
  Set<Integer> dumpIds() {
    return dumpIds;
  }

  /** Removes what is in the way of the rows. */
  String undoSql() {
    return String.join("", undo);
  }

  /** A load is atomic, so a table that has any page has all its rows. */
  private static boolean isEmpty(TocEntry data, Session session, Plan plan) throws IOException {
    String table = plan.toc().literal(Quoting.qualified(data.schema(), data.tag()));
    return session.isTrue("SELECT pg_catalog.pg_relation_size(" + table + ") = 0");
  }

  private void reload(TocEntry data) {
    dumpIds.add(data.dumpId());
    for (TocEntry table : families.tablesOf(data)) {
      emptiedTables.add(table.dumpId());
      families.ancestors(table).forEach(parent -> emptiedTables.add(parent.dumpId()));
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
        && families.tablesOf(entry).stream().anyMatch(t -> emptiedTables.contains(t.dumpId()))) {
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
