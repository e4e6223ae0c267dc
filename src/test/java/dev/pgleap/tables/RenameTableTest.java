package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertRefused;
import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RenameTableTest {
  private static String rows(Database db, String table) {
    return db.value("SELECT array_agg(t::text ORDER BY t::text) FROM " + table + " t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "app.invoices",
        "app.clients",
        "app.events",
        "app.events_2",
        "app.by_state",
        "app.by_state_all",
        "public.countdown",
        Live.ODD
      })
  void theCopyHasTheRowsAndNothingLiveChanges(String table) {
    Database db = Live.copy();
    db.execute("SELECT setval(seqrelid, 1000 * seqincrement) FROM pg_sequence");
    String before = db.snapshot();
    Live.restore(db, "--rename-table=" + table + "=\"Old's \"\"copy\"\"\"").succeeded();
    String copy = table.substring(0, table.indexOf('.')) + ".\"Old's \"\"copy\"\"\"";
    assertEquals(rows(db, table), rows(db, copy));
    assertSameDump(before, db.snapshot("-T", "*.\"Old's\"*"));
    db.execute("DROP TABLE " + copy);
    assertSameDump(before, db.snapshot());
  }

  @Test
  void namesChangeAndTextDoesNot() {
    Database db = Live.copy();
    assertSays(
        Live.restore(db, "-t", "invoices", "--rename-table=app.invoices=old").succeeded().err(),
        "skipped foreign key invoices_client_fkey on app.invoices: a copy has none",
        "skipped trigger stamp",
        "draws on live sequence app.tickets");
    String dump = db.snapshot("-s", "-n", "app");
    assertSays(
        dump,
        "invoices text DEFAULT 'app.invoices'::text",
        "CONSTRAINT old_short CHECK ((invoices <> 'invoices_id_seq'::text))",
        "nextval('app.old_id_seq'::regclass)",
        "CLUSTER ON old_pkey",
        "REPLICA IDENTITY USING INDEX old_by_client",
        "CREATE STATISTICS app.old_pairs ON invoices, note FROM app.old;",
        "FROM app.old other",
        "other.id = old.client",
        "COMMENT ON TABLE app.old IS 'app.invoices; ON TABLE app.invoices'",
        "COMMENT ON COLUMN app.old.invoices IS 'invoices'",
        "GRANT UPDATE(note) ON TABLE app.old",
        "ALTER TABLE app.old OWNER TO rich_owner");
    dump = db.snapshot("-s", "-t", "app.old");
    for (String absent : List.of("FOREIGN KEY", "TRIGGER stamp", "CREATE RULE")) {
      assertFalse(dump.contains(absent), absent);
    }
    assertEquals("invoices", db.value("SELECT tablename FROM pg_publication_tables"));
    assertEquals(
        "501|2",
        db.value(
            "SELECT nextval('app.old_id_seq'), count(DISTINCT tablename) FROM pg_stats"
                + " WHERE tablename IN ('old', 'old_lower')"));
  }

  @Test
  void takenAndOverlongNamesGetFreshOnes() {
    Database db = Live.copy().execute("CREATE TABLE app.e_1 (); CREATE TABLE app.e_pkey ()");
    Live.restore(db, "--rename-table=events=e", "-j2").succeeded();
    assertEquals("0|9", db.value("SELECT (SELECT count(*) FROM app.e_1), count(*) FROM app.e_11"));
    String longest = "ü".repeat(31);
    Live.restore(db, "--rename-table=events=" + longest).succeeded();
    assertEquals(rows(db, "app.events"), rows(db, "app." + longest));
  }

  @Test
  void aCopyCanGoIntoAnotherSchemaAlongWithItsChild() {
    Database db = Live.copy();
    Live.restore(db, "--rename-table=vehicles=rescue.vehicles", "--rename-table=trucks=rescue.t")
        .succeeded();
    Live.restore(db, "--rename-table=events=rescue.events").succeeded();
    assertEquals(rows(db, "vehicles"), rows(db, "rescue.vehicles"));
    assertEquals(rows(db, "app.events"), rows(db, "rescue.events"));
    assertSameDump(Live.AS_DUMPED, db.snapshot("-N", "rescue"));
  }

  @Test
  void aScriptMakesTheSameCopy() {
    Database restored = Live.copy();
    Live.restore(restored, "--rename-table=app.invoices=old").succeeded();
    Database scripted = Live.copy();
    Live.runScript(scripted, "--rename-table=app.invoices=old").succeeded();
    assertSameDump(restored.snapshot(), scripted.snapshot());
  }

  @Test
  void aCopyThatWouldBePublishedIsRefused() {
    Database db = Live.copy().execute("CREATE PUBLICATION of_app FOR TABLES IN SCHEMA app");
    assertRefused(
        db, List.of("--rename-table=clients=c"), "publication of_app would publish the copy app.c");
    Live.restore(db, "--rename-table=clients=public.c").succeeded();
    db.execute("CREATE PUBLICATION everything FOR ALL TABLES");
    assertRefused(db, List.of("--rename-table=countdown=d"), "publication everything");
    assertSays(Live.runScript(db, "--rename-table=events=d").exited(3).err(), "would publish");
    assertEquals("null", db.value("SELECT to_regclass('app.d')"));
  }

  @Test
  void whatIsNotSafeIsRefused() {
    Database db = Live.copy();
    Map<String, String> refusals =
        Map.ofEntries(
            Map.entry("clients=events", "relation app.events already exists"),
            Map.entry("clients=state", "type app.state already exists"),
            Map.entry("clients=clients", "choose another name"),
            Map.entry("invoices=old", "is ambiguous"),
            Map.entry("cleints=old", "the nearest names are app.clients"),
            Map.entry("trucks=old", "would inherit from live table public.vehicles"),
            Map.entry("notes=old", "it is a view"),
            Map.entry("clients=" + "x".repeat(64), "too long"),
            Map.entry("clients=a;b", "is not a name"),
            Map.entry("clients=a--b", "is not a name"),
            Map.entry("clients=\"a", "is not a name"),
            Map.entry("clients=old -a", "leave out its definition"),
            Map.entry("clients=old -c", "a copy never replaces a table"),
            Map.entry("clients=old -t events", "gives it no new name"));
    refusals.forEach(
        (options, message) -> {
          List<String> words = List.of(("--rename-table=" + options).split(" ", -1));
          assertSays(Live.restore(db, words).exited(1).err(), message);
        });
    Result inserts = Live.restore(Live.dump("--inserts"), db, "--rename-table=clients=old");
    assertSays(inserts.exited(1).err(), "INSERT statements");
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void expressionsThatCannotFollowTheCopyAreRefused(@TempDir Path folder) {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE TABLE whole (id integer, CONSTRAINT filled CHECK (whole IS NOT NULL));
                CREATE TABLE docs (id integer);
                CREATE POLICY seen ON docs USING (EXISTS (SELECT FROM whole w WHERE w.id = docs.id))
                """);
    Path archive = db.dump(folder.resolve("a.dump"));
    assertSays(Live.restore(archive, db, "--rename-table=whole=x").exited(1).err(), "whole row");
    assertSays(
        Live.restore(archive, db, "--rename-table=docs=w").exited(1).err(),
        "policy seen on public.docs for a copy: it already uses the name w");
  }
}
