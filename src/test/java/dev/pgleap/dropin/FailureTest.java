package dev.pgleap.dropin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everyday failures end in one line that gives the cause, and in exit code 1. */
class FailureTest {
  private static final Path SMALL = Fixtures.archive("small-gzip-piped.dump");

  @TempDir Path folder;

  @Test
  void aMissingFile() {
    assertFails(Pgleap.run("-l", folder.resolve("absent.dump")), "absent.dump.*No such file");
  }

  @Test
  void anEmptyFileOrPipe() throws IOException {
    Path empty = Files.createFile(folder.resolve("nothing.dump"));
    assertFails(Pgleap.run("-l", empty), "nothing.dump.*(empty|too short)");
    assertFails(Pgleap.run("-l"), "empty|too short");
  }

  @Test
  void aFileOrFolderThatIsNoArchive() {
    assertFails(Pgleap.run("-l", Fixtures.ROOT.resolve("LICENSE")), "LICENSE.*archive");
    assertFails(Pgleap.run("-l", folder), "toc.dat");
  }

  @Test
  void aVersionFromTheFuture() throws IOException {
    byte[] bytes = Files.readAllBytes(SMALL);
    bytes["PGDMP".length() + 1] = 17;
    assertFails(Pgleap.run("-l", Files.write(folder.resolve("new.dump"), bytes)), "1\\.17");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none-piped", "gzip-file", "lz4-piped", "zstd-file"})
  void aFileCutShortInItsData(String kind) throws IOException {
    byte[] whole = Files.readAllBytes(Fixtures.archive("small-" + kind + ".dump"));
    Path cut = Files.write(folder.resolve("cut.dump"), Arrays.copyOf(whole, whole.length - 900));
    Database target = Server.shared().newDatabase();

    Judge.assertSameRun("-l", cut).succeeded();
    assertFails(Pgleap.run("-f-", cut), "cut.dump");
    assertFails(Pgleap.run("-f-", "-t", "tags", cut), "cut.dump");
    assertFails(Pgleap.run("-d", target.conninfo(), cut), "cut.dump");
    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("0");
  }

  @Test
  void anUnreachableServer() {
    int port = Server.freePort();
    assertFails(Pgleap.run("-h", Server.HOST, "-p", port, "-d", "any", SMALL), port + ".*refused");
  }

  @Test
  void aMissingDatabase() {
    String conninfo = Server.shared().database("absent").conninfo();
    assertFails(Pgleap.run("-d", conninfo, SMALL), "\"absent\" does not exist");
  }

  @Test
  void anOutputFileThatCannotBeMade() {
    assertFails(Pgleap.run("-f", folder.resolve("no/out.sql"), SMALL), "out.sql.*No such file");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDisk() {
    Path full = Path.of("/dev/full");
    assertFails(Pgleap.run("-f", full, SMALL), "No space left");
    assertFails(Pgleap.run("-l", "-f", full, SMALL), "No space left");
    assertFails(Pgleap.command("-f-", SMALL).stdoutTo(full).run(), "No space left");
    assertFails(Pgleap.command("-l", SMALL).stdoutTo(full).run(), "No space left");
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT -j1", "INT -j2", "TERM -j1"})
  void aSignalCancelsTheStatementOnTheServer(String signalAndJobs) {
    List<String> words = OptionSets.words(signalAndJobs);
    Path archive =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE MATERIALIZED VIEW nap AS
                SELECT pg_sleep(current_setting('test.seconds', true)::integer)::text
                """)
            .dump(folder.resolve("dump"));
    Database target = Server.shared().newDatabase();
    target.execute("ALTER DATABASE " + target.name() + " SET test.seconds = 600");
    String asleep =
        "EXISTS (SELECT FROM pg_stat_activity"
            + " WHERE datname = current_database() AND wait_event = 'PgSleep')";
    // Tests that were started in the background would pass on an ignored SIGINT.
    Command inForeground =
        Command.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV", Pgleap.LAUNCHER);

    try (Running restore =
        Pgleap.isolated(inForeground.with(words.get(1), "-d", target.conninfo(), archive))
            .start()) {
      target.await(asleep);
      restore.signal(words.get(0));
      Result result = restore.await();

      assertThat(result.exitCode()).isNotZero();
      assertThat(result.err()).doesNotContain("Exception", "\tat ");
      target.await("NOT " + asleep);
    }
  }

  private static void assertFails(Result result, String cause) {
    assertThat(result.exited(1).err()).doesNotContain("Exception", "\tat ");
    assertThat(result.err().lines().filter(line -> !line.startsWith("pgleap: hint: ")))
        .singleElement()
        .asString()
        .startsWith("pgleap: error: ")
        .containsPattern(cause);
  }
}
