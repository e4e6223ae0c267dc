package dev.pgleap.dropin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JVM's time zone never reaches the server, where it would change materialized views. */
class TimeZoneTest {
  @TempDir static Path folder;
  private static Server server;
  private static Path archive;

  @BeforeAll
  static void dumpAViewThatDependsOnTheSession() {
    server = Server.builder().set("timezone", "Asia/Tokyo").start();
    Database source =
        server
            .newDatabase()
            .execute(
                """
                CREATE ROLE ordinary LOGIN;
                CREATE TABLE moments AS SELECT timestamptz '2025-03-01 20:00+00' AS moment;
                CREATE MATERIALIZED VIEW shown AS SELECT moment::text FROM moments
                """);
    archive = source.dumpPiped(folder.resolve("dump"));
  }

  @AfterAll
  static void stopTheServer() {
    server.close();
  }

  @Test
  void theServersZone() {
    assertViewShows("2025-03-02 05:00:00+09", "work_mem = '4MB'", Map.of());
  }

  @Test
  void theDatabasesZone() {
    assertViewShows("2025-03-02 01:30:00+05:30", "timezone = 'Asia/Kolkata'", Map.of());
  }

  @Test
  void theZoneInPgtz() {
    assertViewShows(
        "2025-03-01 21:00:00+01", "timezone = 'Asia/Kolkata'", Map.of("PGTZ", "Europe/Paris"));
  }

  @Test
  void theDatabasesDateStyle() {
    assertViewShows("02.03.2025 05:00:00 JST", "datestyle = 'German'", Map.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/New_York", "Australia/Sydney", "Asia/Dubai"})
  void aListingShowsTheCreationTimeInTheLocalZone(String zone) {
    Path fixture = Fixtures.archive("small-none-file.dump");
    Judge.assertSameOutput(
        Postgres.current().command("pg_restore", "-l", fixture).env("TZ", zone).run().succeeded(),
        Pgleap.command("-l", fixture).env("TZ", zone).run());
  }

  private static void assertViewShows(String text, String setting, Map<String, String> variables) {
    for (Path program : List.of(Postgres.current().bin().resolve("pg_restore"), Pgleap.LAUNCHER)) {
      Database target = server.newDatabase("OWNER ordinary");
      target.psql("-c", "ALTER DATABASE " + target.name() + " SET " + setting).run().succeeded();

      Pgleap.isolated(Command.of(program, "-O", "-U", "ordinary", "-d", target.name(), archive))
          .env(target.environment())
          .env(variables)
          .env("TZ", "America/Los_Angeles")
          .run()
          .succeeded();

      assertThat(target.psql("-c", "TABLE shown").run().out())
          .as("%s", program)
          .isEqualTo(text + "\n");
    }
  }
}
