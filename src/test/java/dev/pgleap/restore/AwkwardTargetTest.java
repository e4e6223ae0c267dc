package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Targets whose settings or state get in the way of the statements that pgleap adds. */
class AwkwardTargetTest {
  private static final String ONE_ROW = "CREATE TABLE t AS SELECT 1 AS n";

  private final Server server = Server.shared();
  private final String admin = server.database("postgres").conninfo();

  @TempDir Path folder;

  @Test
  void waitingSessionsHaveNoIdleTimeout() {
    Path archive =
        server
            .newDatabase()
            .execute("CREATE MATERIALIZED VIEW v AS SELECT current_setting('idle_session_timeout')")
            .dump(folder.resolve("a"));
    Database target = server.newDatabase();
    Pgleap.run("-j2", "-d", target.conninfo() + " options=-cidle_session_timeout=1h", archive)
        .succeeded();
    assertThat(target.value("TABLE v")).isEqualTo("0");
  }

  @Test
  void aDatabaseThatWasDumpedReadOnlyEndsAsInPgRestore() {
    Database database = server.newDatabase().execute(ONE_ROW);
    database.execute(
        "ALTER DATABASE " + database.name() + " SET default_transaction_read_only = on");
    Path archive = database.dump(folder.resolve("a"));
    String ending = "errors ignored on restore: 3\n";
    assertThat(Postgres.pgRestore("-Cc", "-d", admin, archive).exited(1).err()).endsWith(ending);
    assertThat(Pgleap.run("-Cc", "-d", admin, archive).exited(1).err()).endsWith(ending);

    String cure = "-c default_transaction_read_only=off";
    assertThat(resume(admin, "-Cc", archive).exited(1).err())
        .contains("could not write to the resume journal", cure);
    resume(admin + " options='" + cure + "'", "-Cc", archive).succeeded();
    assertThat(database.value("TABLE t")).isEqualTo("1");
  }

  @Test
  void aRoleNeedsNoRightToLargeObjects() {
    Path archive = server.newDatabase().execute(ONE_ROW).dump(folder.resolve("a"));
    Database target =
        server.newDatabase().execute("REVOKE ALL ON FUNCTION lo_create(oid) FROM PUBLIC");
    Pgleap.run("-O", "--role=pg_database_owner", "-d", target.conninfo(), archive).succeeded();
    assertThat(target.value("TABLE t")).isEqualTo("1");
  }

  @Test
  @Tag("slow")
  void resumeKeepsTheRoleOnAnOldServer() {
    Path archive = server.newDatabase().execute(ONE_ROW).dump(folder.resolve("a"));
    // The build of 10 has no time zone files, and so refuses JDBC's logins.
    try (Server old = Server.builder().version("10").set("timezone", "GMT").start()) {
      Database target = old.database("postgres");
      target.psql("-c", "CREATE ROLE app SUPERUSER").run().succeeded();
      Pgleap.run(
              "--resume",
              "--role=app",
              "-O",
              "--disable-triggers",
              "-d",
              target.conninfo(),
              archive)
          .succeeded();
      String owner = "SELECT tableowner FROM pg_tables WHERE tablename = 't'";
      assertThat(target.psql("-c", owner).run().succeeded().out()).isEqualTo("app\n");
    }
  }

  @Test
  void resumeFinishesAnInterruptedDropOfTheDatabase() {
    Database database = server.newDatabase().execute(ONE_ROW);
    Path archive = database.dump(folder.resolve("a"));
    database.execute("UPDATE pg_database SET datconnlimit = -2 WHERE datname = current_database()");
    resume(admin, "-Cc", archive).succeeded();
    assertThat(database.value("TABLE t")).isEqualTo("1");
  }

  @Test
  void resumeDoesNotAskForCleanWhenTheDropFailed() {
    Database database = server.newDatabase().execute(ONE_ROW);
    Path archive = database.dump(folder.resolve("a"));
    assertThat(resume(database.conninfo(), "-Cc", archive).exited(1).err())
        .contains("the database could not be dropped")
        .doesNotContain("add --clean");
    assertThat(database.query("TABLE t")).containsExactly("1");
  }

  @Test
  void resumeReloadsAnUnloggedTableOfWhichSomeRowsWereRefused() {
    Path archive =
        server
            .newDatabase()
            .execute(
                """
                CREATE FUNCTION fits(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$BEGIN
                  IF current_setting('test.disk', true) = 'full' THEN RAISE disk_full; END IF;
                  RETURN n;
                END$$;
                CREATE UNLOGGED TABLE u (n int CHECK (n = 1 OR current_setting('test.disk', true) IS NULL));
                INSERT INTO u VALUES (1), (2);
                CREATE INDEX ON u (fits(n))
                """)
            .dump(folder.resolve("a"), "--inserts");
    Database target = server.newDatabase();
    resume(target.conninfo() + " options=-ctest.disk=full", "-j1", archive).exited(1);
    assertThat(target.query("TABLE u")).containsExactly("1");
    target.execute("TRUNCATE u"); // As a server crash does.
    assertThat(resume(target.conninfo() + " options=-ctest.disk=free", "-j1", archive).err())
        .endsWith("errors ignored on restore: 1\n");
    assertThat(target.query("TABLE u")).containsExactly("1");
  }

  private static Result resume(String conninfo, String option, Path archive) {
    return Pgleap.run("--resume", option, "-d", conninfo, archive);
  }
}
