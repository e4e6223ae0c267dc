package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertRefused;
import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WithDependentsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "app.invoices",
        "app.clients",
        "app.events",
        "app.events_1",
        "app.events_2",
        "app.events_2_a",
        "app.by_state",
        "app.by_state_all",
        "public.trucks",
        "public.countdown",
        Live.ODD
      })
  void aDroppedTableComesBackAsItWas(String table) {
    Database db = Live.copy().execute("DROP TABLE " + table + " CASCADE");
    assertEquals("", Live.whole(db, table).succeeded().err());
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void severalTablesComeBackOnSeveralConnections() {
    Database db = Live.copy().execute("DROP TABLE app.events, app.clients, app.invoices CASCADE");
    Live.whole(db, "events", "-t", "clients", "-t", "app.invoices", "-j3").succeeded();
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void plannerStatisticsComeToo() {
    Database db = Live.copy().execute("DROP TABLE app.invoices CASCADE");
    Live.whole(db, "app.invoices").succeeded();
    assertEquals(
        List.of("invoices", "invoices_lower"),
        db.query("SELECT DISTINCT tablename FROM pg_stats WHERE schemaname = 'app' ORDER BY 1"));
  }

  @Test
  void viewsAndChildrenAreListedAsSkippedUnlessSelected() {
    Database db = Live.copy().execute("DROP TABLE invoices, vehicles CASCADE");
    assertSays(
        Live.whole(db, "public.invoices", "-t", "vehicles").succeeded().err(),
        "skipped view public.notes: it depends on table public.invoices",
        "skipped view public.first_note: it depends on view public.notes",
        "skipped table public.trucks: it depends on table public.vehicles");
    assertEquals("0", db.value("SELECT count(*) FROM pg_views WHERE schemaname = 'public'"));
    Live.whole(db, "notes", "-t", "first_note", "-t", "trucks").succeeded();
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void anEmptyDatabaseGetsWhatTheTableNeedsAndNothingElse() {
    Database db = Live.empty();
    assertSays(
        Live.whole(db, "app.invoices").succeeded().err(),
        "skipped foreign key invoices_client_fkey on app.invoices: the target has no app.clients",
        "skipped foreign key clients_last_invoice_fkey on app.clients",
        "skipped publication feed on app.invoices");
    assertEquals(List.of(), Live.linesOnlyIn(db.snapshot(), Live.AS_DUMPED));
    assertEquals(
        "floor_amount,is_amount,stamp|500|modest|f",
        db.value(
            """
            SELECT string_agg(proname, ',' ORDER BY proname), (SELECT last_value FROM app.tickets),
              (SELECT conname FROM pg_constraint WHERE contypid <> 0 AND NOT convalidated),
              has_function_privilege('rich_reader', 'app.stamp()', 'EXECUTE')
            FROM pg_proc WHERE pronamespace = 'app'::regnamespace
            """));
    Live.whole(db, "app.clients").succeeded();
    assertEquals("2", db.value("SELECT count(*) FROM pg_constraint WHERE contype = 'f'"));
  }

  @Test
  void whatTheTargetHasIsLeftAlone() {
    Database db =
        Live.copy()
            .execute(
                """
                CREATE OR REPLACE FUNCTION app.stamp() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN RETURN NEW; END';
                GRANT EXECUTE ON FUNCTION app.stamp() TO rich_reader;
                ALTER TYPE app.state OWNER TO rich_owner;
                COMMENT ON SCHEMA app IS 'newer';
                SELECT setval('app.tickets', 9000)
                """);
    String before = db.snapshot();
    Live.whole(db, "app.invoices", "--clean").succeeded();
    assertSameDump(before, db.snapshot());
    db.execute("DROP TABLE app.invoices CASCADE");
    Live.runScript(db, "--with-dependents", "-t", "app.invoices").succeeded();
    assertSameDump(before, db.snapshot());
  }

  @Test
  void aScriptDoesInAnEmptyDatabaseWhatARestoreDoes() {
    List<String> options = List.of("--with-dependents", "-t", "app.invoices", "-t", "events_2");
    Database restored = Live.empty();
    assertSays(Live.restore(restored, options).succeeded().err(), "skipped attaching app.events_2");
    Database scripted = Live.empty();
    Live.runScript(scripted, options).succeeded();
    assertSameDump(restored.snapshot(), scripted.snapshot());
  }

  @Test
  void defaultPrivilegesAddNothingAndTakeNothingAway() {
    Database db =
        Live.copy()
            .execute(
                """
                DROP TABLE app.invoices, app.clients, app.events CASCADE;
                DROP TYPE app.line;
                DROP FUNCTION app.stamp;
                ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO rich_reader, PUBLIC;
                ALTER DEFAULT PRIVILEGES REVOKE DELETE ON TABLES FROM postgres;
                ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT ALL ON SEQUENCES TO rich_reader;
                ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO rich_reader;
                ALTER DEFAULT PRIVILEGES REVOKE ALL ON TYPES FROM PUBLIC
                """);
    Live.whole(db, "app.invoices", "-t", "clients", "-t", "events").succeeded();
    String dump = db.snapshot();
    assertEquals(List.of(), Live.linesOnlyIn(Live.AS_DUMPED, dump));
    assertEquals(
        List.of(),
        Live.linesOnlyIn(dump, Live.AS_DUMPED).stream()
            .filter(line -> !line.startsWith("ALTER DEFAULT PRIVILEGES"))
            .toList());
  }

  @ParameterizedTest
  @CsvSource({"9000, 9000", "3, 500"})
  void aSequenceThatOutlivedItsTableIsNeverLowered(int live, String expected) {
    Database db =
        Live.copy()
            .execute(
                "ALTER SEQUENCE app.invoices_id_seq OWNED BY NONE; DROP TABLE app.invoices CASCADE;"
                    + ("SELECT setval('app.invoices_id_seq', " + live + ")"));
    Live.whole(db, "app.invoices").succeeded();
    assertEquals(
        expected + "|app.invoices_id_seq",
        db.value(
            "SELECT last_value, pg_get_serial_sequence('app.invoices', 'id')"
                + " FROM app.invoices_id_seq"));
  }

  @Test
  void dataAloneFillsAllPartitionsAndLowersNoSequence() {
    Database db =
        Live.copy().execute("TRUNCATE app.events CASCADE; SELECT setval('app.events_id_seq', 70)");
    Live.whole(db, "app.events", "-a").succeeded();
    assertEquals(
        "19|71", db.value("SELECT count(*), nextval('app.events_id_seq') FROM app.events"));
  }

  @Test
  void aDumpOfSingleTablesGetsItsSchema() {
    Database db = Live.empty();
    Live.restore(Live.dump("-t", "app.remarks"), db, "--with-dependents", "-t", "remarks")
        .succeeded();
    assertEquals("2", db.value("SELECT count(*) FROM app.remarks"));
  }

  @Test
  void aFailureAtTheEndUndoesEverything() {
    Database db =
        Live.copy()
            .execute("DROP TABLE app.invoices CASCADE; UPDATE app.clients SET last_invoice = 777");
    assertRefused(
        db, List.of("--with-dependents", "-t", "app.invoices"), "clients_last_invoice_fkey");
  }

  @Test
  void whatIsInTheWayOrMissingIsNamed() {
    Database db =
        Live.copy()
            .execute("ALTER TABLE app.invoices RENAME TO broken; DROP TABLE vehicles CASCADE");
    assertRefused(
        db,
        List.of("--with-dependents", "-j2", "-t", "events", "-t", "app.invoices", "-t", "trucks"),
        "relation app.events already exists",
        "add --clean",
        "relation app.invoices_pkey already exists",
        "table public.trucks needs public.vehicles, which the target lacks");
  }

  @ParameterizedTest
  @CsvSource({
    "-s, requires option -t/--table",
    "-t events -C, -C/--create cannot",
    "-t events -c -j2, -j/--jobs cannot",
    "-t events --transaction-size=5, --transaction-size cannot",
    "-t events -I by_client, '-I, -P or -T cannot'",
    "-t evnets --strict-names, the nearest names are app.events",
    "-t invoices -c, 'name one of app.invoices, public.invoices'"
  })
  void conflictingOptionsAreRefused(String options, String message) {
    Database db = Server.shared().database("postgres");
    Result result = Live.restore(db, "--with-dependents", List.of(options.split(" ", -1)));
    assertSays(result.exited(1).err(), message);
  }

  @Test
  void aScriptNeverDropsAndNeverLoadsALiveTable() {
    Result clean = Pgleap.run("-f", "-", "--with-dependents", "-c", "-t", "events", Live.ARCHIVE);
    assertSays(clean.exited(1).err(), "only the target can tell");
    Database db = Live.copy();
    Result script = Pgleap.run("-f", "-", "--with-dependents", "-t", "vehicles", Live.ARCHIVE);
    db.psql("-vON_ERROR_STOP=0").stdin(script.succeeded().bytes()).run();
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }
}
