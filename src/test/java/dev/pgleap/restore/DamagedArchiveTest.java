package dev.pgleap.restore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code --clean} keeps the live data when the archive is damaged; {@code --salvage} saves the
 * rest.
 */
class DamagedArchiveTest {
  private static final String TABLES =
      """
      CREATE TABLE a (id int PRIMARY KEY, note text);
      CREATE TABLE b (LIKE a INCLUDING ALL);
      CREATE TABLE c (LIKE a INCLUDING ALL);
      INSERT INTO a SELECT n, 'a' || n || '.' FROM generate_series(1, 100) n;
      INSERT INTO b SELECT n, 'b' || n || '.' FROM generate_series(1, 100) n;
      INSERT INTO c SELECT n, 'c' || n || '.' FROM generate_series(1, 100) n;
      """;
  private static final String COUNTS =
      "SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM b), (SELECT count(*) FROM c)";

  @TempDir Path folder;
  private final Database live = Server.shared().newDatabase().execute(TABLES);

  @ParameterizedTest
  @CsvSource({"false, -j1", "false, -j2", "false, --salvage", "true, -j1", "true, -1"})
  void cleanChangesNothing(boolean fromPipe, String option) throws IOException {
    Path archive = Damage.cutAt(live.dumpPiped(folder.resolve("a"), "-Z0"), "c50.");
    String before = live.execute("INSERT INTO a VALUES (0, 'newer')").snapshot();
    List<Object> clean = List.of("--clean", option, "-d", live.conninfo());
    Result result =
        fromPipe
            ? Pgleap.runWith(Map.of(), Files.readAllBytes(archive), clean)
            : Pgleap.run(clean, archive);
    assertThat(result.exited(1).err()).contains("public.c");
    assertThat(live.snapshot()).isEqualTo(before);
  }

  @Test
  void cleanFromAWholePipeRestores() {
    byte[] archive = live.pgDump("-Fc").run().succeeded().bytes();
    String before = live.snapshot();
    live.execute("DELETE FROM b");
    Pgleap.command("--clean", "-d", live.conninfo()).stdin(archive).run().succeeded();
    assertThat(live.snapshot()).isEqualTo(before);
  }

  @Test
  void cleanChecksOnlyTheSelectionAndNoVerifyNothing() throws IOException {
    Path archive = Damage.cutAt(live.dumpPiped(folder.resolve("a"), "-Z0"), "c50.");
    live.execute("DELETE FROM a");
    Pgleap.run("--clean", "-ta", "-d", live.conninfo(), archive).succeeded();
    Pgleap.run("--clean", "--no-verify", "-tc", "-d", live.conninfo(), archive).exited(1);
    assertThat(live.value(COUNTS)).isEqualTo("100|100|0");
  }

  @ParameterizedTest
  @CsvSource({"-j1, -Z0", "-j3, -Z0", "-1, -Z0", "-j1, --inserts"})
  void salvageCarriesOnBehindDamage(String option, String style) throws IOException {
    Path archive = Damage.wipeAt(live.dumpPiped(folder.resolve("a"), "-Z0", style), "b51.", 60);
    Database target = Server.shared().newDatabase();
    Result result = Pgleap.run("--salvage", option, "-d", target.conninfo(), archive).exited(1);
    assertThat(result.err())
        .containsOnlyOnce("lost from")
        .contains("table public.b: all rows after the first 50, which are unverified");
    assertThat(target.value(COUNTS)).isEqualTo("100|50|100");
    assertThat(target.snapshot("-s")).isEqualTo(live.snapshot("-s"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j3", "-1"})
  void salvageKeepsTheRowsBeforeOneThatDamageMadeNonsenseOf(String option) throws IOException {
    Path archive = Damage.cutAt(live.dumpPiped(folder.resolve("a"), "-Z0"), "c51.");
    byte[] bytes =
        Files.readString(archive, ISO_8859_1).replace("31\tc31.", "3x\tc31.").getBytes(ISO_8859_1);
    Database target = Server.shared().newDatabase();
    Result result = Pgleap.runWith(Map.of(), bytes, "--salvage", option, "-d", target.conninfo());
    assertThat(result.exited(1).err())
        .containsOnlyOnce("error:")
        .contains("public.c: all rows after the first 30,");
    assertThat(target.value(COUNTS)).isEqualTo("100|100|30");
  }

  @Test
  void salvageWritesAScriptThatRuns() throws IOException {
    live.execute("SELECT lo_from_bytea(7, 'large')");
    Path archive = Damage.cutAt(live.dumpPiped(folder.resolve("a"), "-Z0"), "b51.");
    Result script = Pgleap.run("--salvage", "-f", "-", archive).exited(1);
    assertThat(script.err())
        .contains(
            "lost from table public.c: all rows (",
            "lost from large objects 7: the contents of all");
    Database target = Server.shared().newDatabase();
    target.psql().stdin(script.bytes()).run().succeeded();
    assertThat(target.value(COUNTS)).isEqualTo("100|50|0");
  }

  @Test
  void salvageOfAWholeArchiveLosesNothing() {
    Path archive = live.dump(folder.resolve("a"));
    assertThat(Pgleap.run("--salvage", "--restrict-key=k", "-f-", archive).succeeded().raw())
        .isEqualTo(Postgres.pgRestore("--restrict-key=k", "-f-", archive).raw());
  }

  @Test
  void aDamagedLargeObjectCostsNoOther() throws IOException {
    live.execute(
        "SELECT lo_from_bytea(7, repeat('seven', 9999)::bytea), lo_from_bytea(8, 'eight')");
    Path archive = live.dump(folder.resolve("a"), "-Fd");
    Path member = archive.resolve("blob_7.dat.gz");
    Files.write(member, Arrays.copyOf(Files.readAllBytes(member), 40));
    Result script = Pgleap.run("--salvage", "-1", "-f-", archive).exited(1);
    assertThat(script.err()).containsOnlyOnce("lost from").contains("large object 7: its end");
    Database fromScript = Server.shared().newDatabase();
    fromScript.psql().stdin(script.bytes()).run().succeeded();
    Database direct = Server.shared().newDatabase();
    Pgleap.run("--salvage", "-d", direct.conninfo(), archive).exited(1);
    for (Database target : List.of(fromScript, direct)) {
      assertThat(target.value("SELECT encode(lo_get(8), 'escape')")).isEqualTo("eight");
    }
  }
}
