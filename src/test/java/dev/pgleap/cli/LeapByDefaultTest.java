package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Which commands leap over a large table of a real piped gzip dump, and which walk. */
class LeapByDefaultTest {
  private static final Path FOLDER = Scratch.folder();
  private static final Path PIPED = FOLDER.resolve("piped");

  /** Makes an archive of about 20 MB. */
  @BeforeAll
  static void dump() {
    Server.shared()
        .newDatabase()
        .execute(
            """
            CREATE TABLE hay AS
            SELECT n, string_agg(encode(sha512((n * 10 + part)::text::bytea), 'base64'), '')
            FROM generate_series(1, 30000) n, generate_series(0, 9) part GROUP BY n;
            CREATE TABLE needle AS SELECT 'found' AS word""")
        .dumpPiped(PIPED, "-Z1");
  }

  @Test
  void aScriptLeapsAndIsPgRestores() {
    List<Object> words = List.of("--restrict-key=k", "-f", "-", "-t", "needle", PIPED);
    Result ours = Pgleap.run("--io-stats", words).succeeded();
    assertThat(ours.out()).isEqualTo(Postgres.pgRestore(words).succeeded().out());
    assertThat(ours.err()).contains("locator=leap");
  }

  @Test
  void inspectLeapsToTheSizesThatAWalkFinds() {
    Result leaping = Pgleap.run("inspect", "--json", "--io-stats", PIPED).succeeded();
    assertThat(leaping.err()).contains("locator=leap");
    assertThat(leaping.out())
        .isEqualTo(Pgleap.run("inspect", "--json", "--locate=walk", PIPED).succeeded().out());
  }

  @Test
  void verifyIndexAndRepackDoNotLeap() {
    Path out = FOLDER.resolve("out");
    for (List<?> command :
        List.of(List.of("verify"), List.of("index", "-o", out), List.of("repack", "-o", out))) {
      assertThat(Pgleap.run(command, "--io-stats", PIPED).succeeded().err())
          .contains("locator=walk");
    }
  }

  @Test
  void oneTableFromAUrlIntoADatabaseFetchesLittle() throws IOException {
    Database target = Server.shared().newDatabase();
    try (ObjectServer server = new ObjectServer(PIPED)) {
      Pgleap.run("-d", target.conninfo(), "-j2", "-t", "needle", server.url()).succeeded();
      assertThat(server.bytesSent()).isLessThan(2 << 20);
      assertThat(server.exchanges()).hasSizeLessThan(70);
    }
    assertThat(target.value("TABLE needle")).isEqualTo("found");
  }

  @Test
  void aWholeRestoreFromAUrlIsOneDownload() throws IOException {
    Database target = Server.shared().newDatabase();
    try (ObjectServer server = new ObjectServer(PIPED)) {
      Pgleap.run("-d", target.conninfo(), "-j2", server.url()).succeeded();
      assertThat(server.bytesSent()).isEqualTo(Files.size(PIPED));
    }
    assertThat(target.value("SELECT count(*) FROM hay")).isEqualTo("30000");
  }
}
