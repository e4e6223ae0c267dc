package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a crash or a lost connection leaves behind. */
class ServerFailureTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j3", "-e"})
  void allThatCommittedSurvivesACrashRightAfterTheExit(String option) {
    // With this delay only our own flush gets asynchronous commits out of the server's memory.
    try (Server server =
        Server.builder().set("wal_writer_delay", "10s").set("synchronous_commit", "on").start()) {
      Database source = server.newDatabase().load("small");
      Path archive = source.dump(folder.resolve("a"));
      String rows = source.snapshot("-a");
      Database target = server.newDatabase();
      boolean fails = option.equals("-e");
      if (fails) {
        target.execute("CREATE SEQUENCE customers_pkey");
      }
      Pgleap.run(option, "-d", target.conninfo(), archive).exited(fails ? 1 : 0);
      server.crash();
      server.start();
      assertThat(target.snapshot("-a", "-T", "customers_pkey")).isEqualTo(rows);
    }
  }

  @Test
  void aLostConnectionEndsTheRunWhileOtherJobsAreBusy() {
    Server server = Server.shared();
    Database source =
        server
            .newDatabase()
            .execute(
                Gate.FUNCTION
                    + """
                    CREATE TABLE one (n int CHECK (gate('both', n)));
                    CREATE TABLE two (LIKE one INCLUDING ALL);
                    INSERT INTO one VALUES (1); INSERT INTO two VALUES (2)
                    """);
    Path archive = source.dump(folder.resolve("a"));
    Database target = server.newDatabase();
    String copying =
        " FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'COPY%'";
    try (Gate unused = new Gate(server, "both");
        Running restore = Pgleap.command("-j2", "-d", target.conninfo(), archive).start()) {
      target.await("count(*) = 2" + copying);
      target.execute("SELECT pg_terminate_backend(min(pid))" + copying);
      assertThat(restore.await().exited(1).err())
          .containsOnlyOnce("error:")
          .contains("terminating connection");
      target.await("count(*) = 0" + copying);
    }
  }
}
