package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However a restore is cut short, the same command ends in the database of an undisturbed one. */
class ResumeTest {
  private static Server server;
  private static Database source;
  private static Path archive;
  private static String expected;

  @BeforeAll
  static void dumpADatabaseWithGates() {
    server = Server.builder().start();
    source = server.newDatabase().load("small");
    source.execute(
        Gate.FUNCTION
            + """
            CREATE TABLE no_key AS SELECT n, md5(n::text) FROM generate_series(1, 30000) n;
            CREATE TABLE paused (n int CHECK (gate('rows', n)));
            INSERT INTO paused VALUES (1), (2);
            CREATE UNLOGGED TABLE cache (id serial PRIMARY KEY, note text, twin int);
            CREATE UNLOGGED TABLE cache_twin (id int PRIMARY KEY REFERENCES cache);
            INSERT INTO cache (note, twin) VALUES ('kept', 1);
            INSERT INTO cache_twin VALUES (1);
            ALTER TABLE cache ADD CONSTRAINT twin FOREIGN KEY (twin) REFERENCES cache_twin;
            COMMENT ON CONSTRAINT twin ON cache IS 'a cycle';
            CREATE FUNCTION rewrite() RETURNS trigger LANGUAGE plpgsql AS
              $$BEGIN NEW.note = 'rewritten'; RETURN NEW; END$$;
            CREATE TRIGGER rewrite BEFORE INSERT ON cache FOR EACH ROW EXECUTE FUNCTION rewrite();
            CREATE MATERIALIZED VIEW last_of_all AS SELECT gate('end', id) FROM cache;
            SELECT lo_from_bytea(4242, 'large');
            """);
    archive = source.dumpPiped(Scratch.folder().resolve("gates.dump"));
    expected = source.snapshot();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"rows, -j1", "end, -j3", "rows, --use-set-session-authorization"})
  void carriesOnAfterAKill(String gate, String option) {
    Database target = server.newDatabase();
    killAt(gate, command(target, option));
    assertThat(command(target, option).run().succeeded().err()).contains("resuming");
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void finishedTablesAreNotLoadedAgainAfterATerminatedBackend() {
    Database target = server.newDatabase();
    try (Gate gate = new Gate(server, "rows");
        Running first = command(target).start()) {
      gate.awaitArrival();
      gate.terminateWhoWaits();
      first.await().exited(1);
    }
    String writtenBy = "SELECT DISTINCT xmin::text FROM no_key";
    String before = target.value(writtenBy);
    Pgleap.command("--resume", "-d", target.conninfo()).stdinFrom(archive).run().succeeded();
    assertThat(target.value(writtenBy)).isEqualTo(before);
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "end"})
  void reloadsWhatACrashEmptied(String where) {
    Database target = server.newDatabase();
    try (Gate gate = new Gate(server, where);
        Running first = command(target).start()) {
      gate.awaitArrival();
      target.execute("CHECKPOINT");
      server.crash();
      first.await().exited(1);
      server.start();
    }
    assertThat(target.value("SELECT count(*) FROM cache")).isEqualTo("0");
    command(target).run().succeeded();
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void cleanDropsOnlyOnce() {
    Database target = server.newDatabase();
    Pgleap.run("-d", target.conninfo(), archive).succeeded();
    killAt("rows", command(target, "--clean"));
    String identity = "SELECT 'no_key'::regclass::oid";
    String before = target.value(identity);
    command(target, "--clean").run().succeeded();
    assertThat(target.value(identity)).isEqualTo(before);
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void createsTheDatabaseOnlyOnce(@TempDir Path folder) {
    Database made = server.newDatabase();
    Pgleap.run("-d", made.conninfo(), archive).succeeded();
    made.execute("ALTER DATABASE " + made.name() + " SET work_mem = '7MB'");
    String before = made.snapshot("-C");
    Database admin = server.database("postgres");
    Command command =
        Pgleap.command("--resume", "-Cc", "-d", admin.conninfo(), made.dump(folder.resolve("a")));
    killAt("rows", command);
    String identity = "SELECT oid FROM pg_database WHERE datname = current_database()";
    String oid = made.value(identity);
    command.run().succeeded();
    assertThat(made.value(identity)).isEqualTo(oid);
    assertThat(made.snapshot("-C")).isEqualTo(before);
  }

  @Test
  void dataOnlyArrivesExactlyOnce() {
    Database target = server.newDatabase();
    Pgleap.run("--section=pre-data", "-d", target.conninfo(), archive).succeeded();
    assertThat(command(target, "-a").run().exited(1).err()).contains("unlogged table public.cache");
    Command logged = command(target, "-a", "-tno_key", "-tpaused");
    killAt("rows", logged);
    logged.run().succeeded();
    assertThat(target.value("SELECT (SELECT count(*) FROM no_key), count(*) FROM paused"))
        .isEqualTo("30000|2");
  }

  @Test
  void refusesWhatCouldLoadRowsTwice(@TempDir Path folder) {
    Database target = server.newDatabase();
    try (Gate gate = new Gate(server, "rows");
        Running first = command(target).start()) {
      gate.awaitArrival();
      assertThat(command(target).run().exited(1).err())
          .contains("another restore with --resume is running");
      first.signal("KILL");
    }
    assertThat(resume(target, archive, "-O").exited(1).err()).contains("other options");
    assertThat(resume(target, archive, "-torders").exited(1).err()).contains("other options");
    Path other = source.dump(folder.resolve("other"));
    assertThat(resume(target, other).exited(1).err()).contains("another archive");
    target.execute("UPDATE pgleap_resume.run SET version = 3");
    assertThat(resume(target, archive).exited(1).err()).contains("unknown version 3");
    target.execute("UPDATE pgleap_resume.run SET version = 2");
    resume(target, archive).succeeded();
    assertThat(resume(target, archive).exited(1).err()).contains("already holds table", "--clean");
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void waitsForTheBackendsOfTheOldRun() throws Exception {
    Database target = server.newDatabase();
    try (Connection old = target.connect();
        Statement statement = old.createStatement()) {
      statement.execute(
          "SELECT pg_advisory_lock_shared(1885826161, " + target.name().hashCode() + ")");
      try (Running next = command(target).start()) {
        target.await("EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)");
        assertThat(target.value("SELECT to_regclass('orders') IS NULL")).isEqualTo("t");
        statement.execute("SELECT pg_advisory_unlock_all()");
        assertThat(next.await().succeeded().err()).contains("waiting for the backends");
      }
    }
  }

  /** The fixture is a dump of a target in which a restore was stopped after its first tables. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void opensAStoredJournal(int version) {
    Database target = server.newDatabase();
    Path stored = Fixtures.ROOT.resolve("fixtures/stored/journal-v" + version + ".sql");
    target.psql("-f", stored).run().succeeded();
    assertThat(
            resume(target, Fixtures.ROOT.resolve("fixtures/stored/journal-v1.dump"))
                .succeeded()
                .err())
        .contains("resuming");
    assertThat(target.snapshot()).isEqualTo(server.newDatabase().load("small").snapshot());
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void survivesKillsAndCrashesAtRandomMoments(int seed) throws InterruptedException {
    Random random = new Random(seed);
    Database target = server.newDatabase();
    Command command = command(target, "-j" + (1 + seed % 3));
    // The last gate keeps a run from finishing, after which the command would rightly be refused.
    try (Gate unused = new Gate(server, "end")) {
      for (int round = 0; round < 4; round++) {
        try (Running run = command.start()) {
          target.await("EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory')");
          TimeUnit.MILLISECONDS.sleep(random.nextInt(250));
          if (random.nextBoolean()) {
            run.signal("KILL");
            run.await();
          } else {
            server.crash();
            run.await().exited(1);
            server.start();
          }
        }
      }
    }
    command.run().succeeded();
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void verifiesFirstWhereOnlyTheWrappingHasAChecksum(@TempDir Path folder) throws IOException {
    Path plain = source.dump(folder.resolve("plain"), "-Z0");
    byte[] wrapped = Command.of("gzip").stdinFrom(plain).run().succeeded().bytes();
    wrapped[wrapped.length - 8] ^= 1;
    Path spoiled = Files.write(folder.resolve("a.gz"), wrapped);
    Database target = server.newDatabase();
    resume(target, spoiled).exited(1);
    assertThat(target.value("SELECT to_regclass('orders') IS NULL")).isEqualTo("t");
    assertThat(Pgleap.run("-d", target.conninfo(), spoiled).exited(1).err())
        .contains("may be wrong");
  }

  @Test
  void refusesUnloggedPartitionsThatLoadThroughTheRoot(@TempDir Path folder) {
    Database routed =
        server
            .newDatabase()
            .execute(
                "CREATE TABLE t (n int) PARTITION BY LIST (n); CREATE UNLOGGED TABLE p PARTITION OF t DEFAULT");
    Path dump = routed.dump(folder.resolve("a"), "--load-via-partition-root");
    assertThat(resume(server.newDatabase(), dump).exited(1).err())
        .contains("unlogged partition public.p");
  }

  @Test
  void aFinishedDataSectionIsNotLoadedAgain() {
    Path small = Fixtures.archive("small-gzip-file.dump");
    Database target = server.newDatabase();
    resume(target, small, "--section=pre-data").succeeded();
    resume(target, small, "--section=data").succeeded();
    assertThat(resume(target, small, "--section=data").exited(1).err())
        .contains("already has rows");
    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  @Test
  void createsTheOwnerBeforeTheDatabase(@TempDir Path folder) {
    Database admin = server.database("postgres").execute("CREATE ROLE keeper");
    Database owned = server.newDatabase("OWNER keeper");
    Path dump = owned.dump(folder.resolve("a"));
    admin.execute("DROP DATABASE " + owned.name() + " (FORCE)").execute("DROP ROLE keeper");
    resume(admin, dump, "-C", "--create-roles").succeeded();
    assertThat(
            owned.value(
                "SELECT datdba::regrole FROM pg_database WHERE datname = current_database()"))
        .isEqualTo("keeper");
  }

  @Test
  void writesItsJournalUnderALocaleWithOtherDigits() {
    Database target = server.newDatabase();
    String conninfo = target.conninfo();
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("ar-EG"));
    try {
      Pgleap.run("--resume", "-d", conninfo, Fixtures.archive("small-gzip-file.dump")).succeeded();
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }

    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  private static void killAt(String where, Command command) {
    try (Gate gate = new Gate(server, where);
        Running run = command.start()) {
      gate.awaitArrival();
      run.signal("KILL");
      run.await();
    }
  }

  private static Command command(Database target, Object... options) {
    return Pgleap.command("--resume", "-d", target.conninfo(), options, archive);
  }

  private static Result resume(Database target, Path dump, Object... options) {
    return Pgleap.run("--resume", "-d", target.conninfo(), options, dump);
  }
}
