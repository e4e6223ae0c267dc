package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static dev.pgleap.tables.Shop.assertAsDumped;
import static dev.pgleap.tables.Shop.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import org.junit.jupiter.api.Test;

class UndoCascadeTest {
  private static final String DROP = "DROP TABLE shop.orders CASCADE;";
  private static final String UNDO = "-t shop.orders --with-dependents --undo-cascade";

  @Test
  void allThatTheDropTookComesBack() {
    Database db = Shop.after(DROP);
    assertSays(Shop.restore(db, UNDO + " -j2").succeeded().err(), "so -j is ignored");
    assertAsDumped(db);
    assertEquals("shop.orders 1", db.value("TABLE last_note"));
  }

  @Test
  void aScriptLeavesAViewThatWasMadeAgainAlone() {
    Database db =
        Shop.after(DROP + "CREATE VIEW answer AS SELECT 42; GRANT SELECT ON answer TO rich_reader");
    Shop.runScript(db, UNDO).succeeded();
    assertEquals(
        "42|t",
        db.value("SELECT *, has_table_privilege('rich_reader', 'answer', 'SELECT') FROM answer"));
    assertAsDumped(db.execute("DROP VIEW answer; CREATE VIEW answer AS SELECT any_notes()"));
  }

  @Test
  void whatAlsoNeedsAnotherMissingTableIsListed() {
    Database db = Shop.after(DROP + "DROP TABLE refunds");
    assertSays(
        Shop.restore(db, UNDO).succeeded().err(),
        "skipped view public.refunded: the target has no public.refunds",
        "skipped materialized view public.last_note: the target has no public.refunds",
        "skipped policy known on public.refunds");
    assertEquals("t", db.value("TABLE answer"));
    Shop.restore(db, "-t refunds --with-dependents --undo-cascade").succeeded();
    assertAsDumped(db);
  }

  @Test
  void inheritanceChildrenComeBack() {
    Database db = Live.copy().execute("DROP TABLE vehicles CASCADE");
    assertEquals("", Live.whole(db, "vehicles", "--undo-cascade").succeeded().err());
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void cleanPutsBackTheViewsAndNamesOneThatHasChanged() {
    Database db = Live.copy().execute("DELETE FROM invoices");
    Live.whole(db, "public.invoices", "--undo-cascade", "--clean").succeeded();
    assertSameDump(Live.AS_DUMPED, db.snapshot());
    db.execute("CREATE OR REPLACE VIEW first_note AS SELECT max(note) AS min FROM notes");
    assertSays(
        Live.whole(db, "public.invoices", "--undo-cascade", "--clean").exited(1).err(),
        "would change view public.first_note");
  }

  @Test
  void aFailureChangesNothing() {
    assertFails(
        Shop.after(DROP + "ALTER TABLE refunds RENAME order_id TO id2"), UNDO + " -j2", "order_id");
  }

  @Test
  void aSelectionOfNothingFails() {
    assertSays(
        Shop.restore(Live.empty(), "-t ordres --with-dependents --undo-cascade").exited(1).err(),
        "nearest names are shop.orders",
        "matches nothing");
  }
}
