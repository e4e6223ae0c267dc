package dev.pgleap.restore.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a dry run leaves alone, and what it says where it cannot try. */
class TrialTest {
  private static final String TABLE =
      "CREATE TABLE \"it's\" (id serial PRIMARY KEY, \"a\"\"b\" text);";
  private static final String FILLED = TABLE + "INSERT INTO \"it's\" VALUES (DEFAULT), (DEFAULT);";

  @TempDir Path folder;

  @Test
  void nothingThatARollbackKeepsReachesALiveTable() {
    Path archive = dump(FILLED + "CREATE INDEX ON \"it's\" (\"a\"\"b\")");
    Database live =
        database(
            TABLE
                + """
                CREATE SEQUENCE calls;
                CREATE FUNCTION count_call() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN PERFORM nextval(''public.calls''); RETURN NULL; END';
                CREATE TRIGGER counted AFTER INSERT ON "it's" EXECUTE FUNCTION count_call();
                CREATE VIEW blocks_the_drop AS TABLE "it's"
                """);
    assertThat(dryRun(live, archive, "-a").succeeded().out())
        .contains("Not checked:", "existing tables: public.it's");
    assertThat(dryRun(live, archive, "-a", "-t", "it's", "--analyze").succeeded().out())
        .contains("--with-dependents would set: public.it's_id_seq");
    dryRun(live, archive).exited(1);
    dryRun(live, archive, "-c", "--if-exists").exited(1);
    assertThat(
            live.value(
                """
                SELECT (SELECT is_called FROM calls), (SELECT is_called FROM "it's_id_seq"),
                  relpages, reltuples, pg_relation_size(oid) FROM pg_class WHERE relname = 'it''s'
                """))
        .isEqualTo("f|f|0|-1|0");
  }

  @Test
  void aCommitInAnEntryKeepsNothing() throws IOException {
    Path archive = dump(FILLED + "COMMENT ON TABLE \"it's\" IS 'xxxxxxxxx'");
    replace(archive, "'xxxxxxxxx';", "'x'; COMMIT;");
    Database empty = database("");
    dryRun(empty, archive);
    assertThat(empty.value("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))
        .isEqualTo("0");
  }

  @Test
  void aLockedTableEndsTheTrialWithoutAnAlarm() throws SQLException {
    Path archive = dump(FILLED);
    Database live = database(FILLED);
    try (Connection reader = live.connect()) {
      reader.setAutoCommit(false);
      reader.createStatement().execute("TABLE \"it's\"");
      assertThat(dryRun(live, archive, "-c").succeeded().out()).contains("holds a lock");
    }
  }

  @Test
  void aSmallLockTableEndsTheTrialAndNamesAreStillChecked() {
    Path archive =
        dump(
            """
            DO $$ BEGIN FOR n IN 1..120 LOOP EXECUTE format('CREATE TABLE t%s (a text)', n); END LOOP;
            END $$; CREATE TABLE z ()
            """);
    try (Server small =
        Server.builder().set("max_locks_per_transaction", 10).set("max_connections", 10).start()) {
      Database target = small.newDatabase();
      assertThat(dryRun(target, archive).succeeded().out()).contains("lock table");
      assertThat(dryRun(target.execute("CREATE TABLE z ()"), archive).exited(1).out())
          .contains("table public.z already exists");
    }
  }

  @Test
  void aReadOnlySessionIsCheckedByName() {
    Database live = database(FILLED);
    live.execute("ALTER DATABASE " + live.name() + " SET default_transaction_read_only = on");
    assertThat(dryRun(live, dump(FILLED)).exited(1).out())
        .contains("a trial needs to write", "is read-only", "already exists");
  }

  @Test
  void aPipeGivesNoRows() throws IOException {
    byte[] archive = Files.readAllBytes(dump(FILLED));
    Result result = Pgleap.runWith(Map.of(), archive, "--dry-run", "-d", database("").conninfo());
    assertThat(result.succeeded().out()).contains("rows beyond a sample: public.it's");
  }

  @Test
  void aKeyToExcludedRowsIsNamedWhereNoRowIsTried() throws IOException {
    Path archive = dump(FILLED + "CREATE TABLE child (id integer REFERENCES \"it's\")");
    Result result =
        Pgleap.runWith(
            Map.of(),
            Files.readAllBytes(archive),
            "--dry-run",
            "--exclude-table-data=it*s",
            "-d",
            database("").conninfo());
    assertThat(result.err()).contains("child_id_fkey", "that are left out");
  }

  @Test
  void aNewDatabaseIsTriedInAnEmptyOne() throws IOException {
    Database source =
        Server.shared()
            .newDatabase("LOCALE 'POSIX'")
            .execute("CREATE EXTENSION ltree; CREATE TABLE t (p ltree)");
    Path archive = source.dump(folder.resolve("a.dump"), "-t", "t");
    Database empty = database("");
    Database other = database(TABLE);
    assertThat(dryRun(empty, archive, "-C").exited(1).out()).contains("already exists");
    assertThat(dryRun(source, archive, "-Cc").exited(1).out()).contains("currently open");
    assertThat(dryRun(empty, archive, "-Cc").exited(1).out()).contains("ltree");
    assertThat(dryRun(other, archive, "-Cc").succeeded().out()).contains("an empty database of");
    assertThat(source.value("SELECT count(*) FROM t")).isEqualTo("0");
  }

  @Test
  void aNewDatabaseNeedsItsLocale() throws IOException {
    Path archive = dump(TABLE);
    replace(archive, "LOCALE_PROVIDER = libc LOCALE = '", "                LOCALE = 'no_such");
    assertThat(dryRun(database(TABLE), archive, "-Cc").exited(1).out())
        .contains("locale name: \"no_such");
    assertThat(dryRun(database(TABLE), archive, "-Cc", "--adapt").succeeded().out())
        .contains("default locale");
  }

  private static Database database(String sql) {
    return Server.shared().newDatabase().execute(sql);
  }

  private Path dump(String sql) {
    return database(sql).dump(folder.resolve("a.dump"));
  }

  private static Result dryRun(Database target, Path archive, Object... options) {
    return Pgleap.run("--dry-run", "-d", target.conninfo(), options, archive);
  }

  private static void replace(Path archive, String text, String ofSameLength) throws IOException {
    String bytes = Files.readString(archive, StandardCharsets.ISO_8859_1);
    assertThat(bytes).contains(text);
    Files.writeString(archive, bytes.replace(text, ofSameLength), StandardCharsets.ISO_8859_1);
  }
}
