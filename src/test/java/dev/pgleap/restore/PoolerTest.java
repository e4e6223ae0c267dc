package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Pooler;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Restores through PgBouncer in transaction mode, where a session is not one backend. */
class PoolerTest {
  private static final String ADVISORY_LOCKS =
      "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'";

  private static Server server;

  @TempDir Path folder;
  private final Database source = server.newDatabase();
  private final Database target = server.newDatabase();

  @BeforeAll
  static void startServer() {
    // With this delay an asynchronous commit stays in the server's memory, for a crash to take.
    server = Server.builder().set("wal_writer_delay", "10s").start();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j3", "-1", "--resume"})
  void leavesNoMoreOnABackendThanPgRestore(String option) {
    Path archive = Fixtures.archive("small-gzip-file.dump");
    try (Pooler pooler = new Pooler(server, 1)) {
      Postgres.pgRestore("-d", pooler.conninfo(source), archive).succeeded();
      Pgleap.run(option, "-d", pooler.conninfo(target), archive).succeeded();
      assertThat(settings(pooler, target))
          .contains("row_security=off")
          .isSubsetOf(settings(pooler, source));
      assertThat(target.value(ADVISORY_LOCKS)).isEqualTo("0");
    }
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @ParameterizedTest
  @CsvSource({"-j4, false", "-j4, true", "--resume -j4, true"})
  void moreJobsThanBackendsFinish(String options, boolean fromPipe) throws IOException {
    source
        .load("small")
        .execute(
            "CREATE TABLE wide AS SELECT repeat(md5(n::text), 16) FROM generate_series(1, 30000) n");
    Path archive = source.dumpPiped(folder.resolve("a"), "-Z0");
    try (Pooler pooler = new Pooler(server, 2)) {
      Command restore = Pgleap.command(List.of(options.split(" ")), "-d", pooler.conninfo(target));
      (fromPipe ? restore.stdin(Files.readAllBytes(archive)) : restore.with(archive))
          .run()
          .succeeded();
    }
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void aCrashThatTheSessionOutlivesLosesNoCommit() throws IOException {
    restoreAcrossACrash(dumpTwoTables("")).succeeded();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void aCrashThatEmptiedAnUnloggedTableIsReported() throws IOException {
    assertThat(restoreAcrossACrash(dumpTwoTables("UNLOGGED")).exited(1).err())
        .contains("crashed during the restore");
    assertThat(target.query("TABLE a")).isEmpty();
  }

  @Test
  void aCrashIsReportedWhereTheServerCommitsAsynchronously() throws IOException {
    target.execute("ALTER DATABASE " + target.name() + " SET synchronous_commit = off");
    // The checkpoint keeps the tables, so that no later statement fails for want of them.
    assertThat(crashAfter(dumpTwoTables(""), () -> target.execute("CHECKPOINT")).exited(1).err())
        .contains("crashed during the restore");
  }

  @Test
  void resumeMendsWhatSuchACrashTook() throws IOException {
    Path archive = dumpTwoTables("UNLOGGED");
    String expected = source.snapshot(); // The crash empties the source's table too.
    restoreAcrossACrash(archive, "--resume").exited(1);
    try (Pooler pooler = new Pooler(server, 2)) {
      Pgleap.run("--resume", "-d", pooler.conninfo(target), archive).succeeded();
    }
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void resumeWaitsForTheBackendOfAKilledRun() {
    Path archive = dumpWithGate();
    try (Pooler pooler = new Pooler(server, 2);
        Gate gate = new Gate(server, "rows");
        Running first = resume(pooler, archive).start()) {
      gate.awaitArrival();
      first.signal("KILL");
      try (Running next = resume(pooler, archive).start()) {
        target.await("EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)");
        gate.open();
        assertThat(next.await().succeeded().err()).contains("waiting for the backends", "resuming");
      }
      assertThat(target.value(ADVISORY_LOCKS)).isEqualTo("0");
    }
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void twoLiveRunsLoadNoRowTwice() {
    Path archive = dumpWithGate();
    try (Pooler pooler = new Pooler(server, 2);
        Gate gate = new Gate(server, "rows");
        Running first = resume(pooler, archive).start()) {
      gate.awaitArrival();
      try (Running second = resume(pooler, archive).start()) {
        target.await("EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)");
        gate.open();
        assertThat(List.of(first.await().exitCode(), second.await().exitCode())).contains(0);
      }
    }
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  private Path dumpWithGate() {
    return source
        .load("small")
        .execute(
            Gate.FUNCTION
                + "CREATE TABLE paused (n int CHECK (gate('rows', n))); INSERT INTO paused VALUES (1)")
        .dump(folder.resolve("a"));
  }

  private Path dumpTwoTables(String persistence) {
    return source
        .execute(
            "CREATE %s TABLE a AS SELECT 1 AS n;".formatted(persistence)
                + "CREATE TABLE b AS SELECT md5(n::text) FROM generate_series(1, 20000) n")
        .dumpPiped(folder.resolve("a"), "-Z0");
  }

  private Result restoreAcrossACrash(Path archive, Object... options) throws IOException {
    return crashAfter(archive, () -> {}, options);
  }

  /** Crashes the server while the restore, with table a loaded, waits for the end of b's rows. */
  private Result crashAfter(Path archive, Runnable beforeCrash, Object... options)
      throws IOException {
    byte[] bytes = Files.readAllBytes(archive);
    Path pipe = folder.resolve("pipe");
    Command.of("mkfifo", pipe).run().succeeded();
    try (Pooler pooler = new Pooler(server, 2);
        Running restore = Pgleap.command(options, "-d", pooler.conninfo(target), pipe).start()) {
      try (OutputStream out = Files.newOutputStream(pipe)) {
        out.write(bytes, 0, bytes.length / 2);
        target.await("to_regclass('a') IS NOT NULL");
        target.await("EXISTS (TABLE a)");
        beforeCrash.run();
        server.crash();
        server.start();
        out.write(bytes, bytes.length / 2, bytes.length - bytes.length / 2);
      }
      return restore.await();
    }
  }

  private Command resume(Pooler pooler, Path archive) {
    return Pgleap.command("--resume", "-d", pooler.conninfo(target), archive);
  }

  private static List<String> settings(Pooler pooler, Database database) {
    String sql = "SELECT name || '=' || setting FROM pg_settings WHERE source = 'session'";
    return database
        .psql("-d", pooler.conninfo(database), "-c", sql)
        .run()
        .succeeded()
        .out()
        .lines()
        .toList();
  }
}
