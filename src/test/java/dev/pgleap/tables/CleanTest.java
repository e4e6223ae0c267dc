package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertRefused;
import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CleanTest {
  private static List<Object> replace(String table, Object... more) {
    return List.of("--with-dependents", "--clean", "-t", table, List.of(more));
  }

  @Test
  void eachTableIsReplacedByItsArchivedSelf() {
    Database db = Live.copy();
    db.execute(
        """
        UPDATE app.events SET note = 'damaged';
        UPDATE app.clients SET email = NULL;
        DROP INDEX app.invoices_lower;
        DELETE FROM trucks
        """);
    for (String table :
        List.of(
            "app.invoices", "clients", "events_1", "events_2_a", "events", "trucks", Live.ODD)) {
      assertEquals("", Live.restore(db, replace(table, "--if-exists")).succeeded().err());
    }
    Live.restore(db, replace("public.invoices", "-t", "notes", "-t", "first_note")).succeeded();
    Live.restore(db, replace("vehicles", "-t", "trucks")).succeeded();
    db.execute("DROP TABLE countdown");
    Live.restore(db, replace("countdown")).succeeded();
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void sequencesKeepTheValueThatIsFurtherOn() {
    Database db =
        Live.copy()
            .execute(
                """
                SELECT setval('app.invoices_id_seq', 9000), setval('app.clients_id_seq', 70, false),
                  setval('countdown_id_seq', -50), setval('app.events_id_seq', 2)
                """);
    Live.restore(db, replace("app.invoices", "-t", "clients", "-t", "countdown", "-t", "events"))
        .succeeded();
    assertEquals(
        "9001|70|-51|20",
        db.value(
            """
            SELECT nextval('app.invoices_id_seq'), nextval('app.clients_id_seq'),
              nextval('countdown_id_seq'), nextval('app.events_id_seq')
            """));
  }

  @Test
  void sequencesAreKeptUnderALocaleWithOtherDigits() {
    Database db = Live.copy();
    String conninfo = db.conninfo();
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("ar-EG"));
    try {
      Pgleap.run("-d", conninfo, "-c", "--with-dependents", "-t", "app.invoices", Live.ARCHIVE)
          .succeeded();
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  @Test
  void aSequenceThatAnotherTableUsesStays() {
    Database db =
        Live.copy()
            .execute(
                """
                CREATE TABLE credit_notes (id integer DEFAULT nextval('app.invoices_id_seq'));
                INSERT INTO credit_notes DEFAULT VALUES
                """);
    String before = db.snapshot();
    Live.restore(db, replace("app.invoices")).succeeded();
    assertSameDump(before, db.snapshot());
  }

  @Test
  void allThatIsNewerStopsItAndIsNamed() {
    Database db =
        Live.copy()
            .execute(
                """
                CREATE TABLE app.events_3 PARTITION OF app.events FOR VALUES FROM (20) TO (30);
                CREATE INDEX newer ON app.events (note);
                CREATE INDEX on_a_partition ON leftover (day);
                CREATE TRIGGER later AFTER DELETE ON app.events FOR EACH ROW
                  EXECUTE FUNCTION app.stamp();
                ALTER TABLE app.events ENABLE ROW LEVEL SECURITY, ADD CONSTRAINT sane CHECK (id > 0),
                  ADD ticket serial;
                CREATE POLICY mine ON app.events USING (true);
                CREATE RULE quiet AS ON UPDATE TO app.events_1 DO INSTEAD NOTHING;
                CREATE STATISTICS app.both ON id, day FROM app.events;
                CREATE VIEW recent AS SELECT id FROM app.events;
                CREATE MATERIALIZED VIEW summary AS SELECT count(*) FROM app.events_1;
                CREATE TABLE alerts (e integer, d integer, FOREIGN KEY (e, d) REFERENCES app.events);
                CREATE TABLE history (old app.events[]);
                CREATE FUNCTION day_of(app.events) RETURNS integer LANGUAGE sql AS 'SELECT $1.day';
                ALTER PUBLICATION feed ADD TABLE app.events;
                ALTER TABLE app.remarks DROP CONSTRAINT remarks_event_day_fkey,
                  ADD FOREIGN KEY (event, day) REFERENCES app.events ON DELETE CASCADE
                """);
    assertRefused(
        db,
        replace("events"),
        "drop table app.events_3,",
        "detach or rename table app.events_3",
        "index app.newer,",
        "index public.on_a_partition,",
        "trigger later on app.events,",
        "row security on app.events,",
        "constraint sane on app.events,",
        "sequence app.events_ticket_seq,",
        "policy mine on app.events,",
        "rule quiet on app.events_1,",
        "statistics object app.\"both\",",
        "view public.recent,",
        "materialized view public.summary,",
        "constraint alerts_e_d_fkey on public.alerts,",
        "table public.history,",
        "function public.day_of(app.events),",
        "app.events in publication feed,",
        "constraint remarks_event_day_fkey on app.remarks,",
        "--rename-table");
  }

  @Test
  void viewsAndChildrenStopItEvenIfTheArchiveHasThem() {
    assertRefused(
        Live.copy(),
        replace("public.invoices", "-t", "vehicles"),
        "replace view public.notes too with -t public.notes",
        "replace table public.trucks too with -t public.trucks");
  }

  @Test
  void whatTheOptionsLeaveOutIsNotPutBack() {
    assertRefused(
        Live.copy(),
        replace("app.invoices", "--no-policies", "--no-publications"),
        "policy own on app.invoices",
        "publication feed");
  }

  @Test
  void aTableThatChangedItsParentIsKept() {
    Database db =
        Live.copy()
            .execute(
                """
                ALTER TABLE app.by_state DETACH PARTITION app.by_state_all;
                CREATE TABLE timers (id integer);
                ALTER TABLE countdown INHERIT timers
                """);
    assertRefused(
        db,
        replace("by_state", "-t", "countdown"),
        "app.by_state_all, which is no longer a partition",
        "take public.countdown out of public.timers");
  }

  @Test
  void anArchiveWithoutRowsEmptiesNoTableUnasked() {
    Database db = Live.copy();
    Result result = Live.restore(Live.dump("-s"), db, replace("countdown"));
    assertSays(result.exited(1).err(), "would empty public.countdown");
    assertEquals("2", db.value("SELECT count(*) FROM countdown"));
  }

  @Test
  void anOwnerWhoIsNoSuperuserCanReplaceAndCopy() {
    Database db = Live.copy();
    db.execute(
        """
        CREATE ROLE countdown_owner LOGIN;
        ALTER TABLE countdown OWNER TO countdown_owner;
        GRANT CREATE ON SCHEMA public TO countdown_owner;
        ALTER DEFAULT PRIVILEGES FOR ROLE countdown_owner GRANT SELECT ON TABLES TO PUBLIC;
        DELETE FROM countdown
        """);
    String asOwner = db.conninfo() + " user=countdown_owner";
    Pgleap.run("-d", asOwner, "-O", replace("countdown"), Live.ARCHIVE).succeeded();
    Pgleap.run("-d", asOwner, "-O", "--rename-table=countdown=old", Live.ARCHIVE).succeeded();
    assertEquals(
        "2|f",
        db.value(
            "SELECT count(*), has_table_privilege('rich_reader', 'old', 'SELECT')"
                + " FROM countdown JOIN old USING (id)"));
  }

  @Test
  void subscribersOfAllTablesAreMentioned() {
    Database db = Live.copy().execute("CREATE PUBLICATION everything FOR ALL TABLES");
    assertSays(
        Live.restore(db, replace("countdown")).succeeded().err(),
        "publication everything publishes the restored rows as inserts");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"CREATE INDEX late ON countdown (id)", "ALTER TABLE countdown ADD late text"})
  void aChangeThatCommitsAfterPlanningStopsIt(String change) throws SQLException {
    Database db = Live.copy();
    try (Connection other = db.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute(change);
      Running restore =
          Pgleap.command("-d", db.conninfo(), replace("countdown"), Live.ARCHIVE).start();
      db.await(
          "EXISTS (SELECT FROM pg_locks WHERE relation = 'countdown'::regclass AND NOT granted)");
      other.commit();
      assertSays(restore.await().exited(1).err(), "has changed since the restore was planned");
    }
    assertSays(db.snapshot(), " late ");
  }
}
