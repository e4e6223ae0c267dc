package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code pgleap bench} and {@code pgleap probe}. */
class BenchCommandTest {
  private static final Path PIPED = Fixtures.archive("small-none-piped.dump");

  @TempDir Path folder;

  private Result bench(Object... arguments) {
    return benchWith(Postgres.current().bin(), arguments);
  }

  private Result benchWith(Path programs, Object... arguments) {
    List<Object> outputs =
        List.of("--csv", folder.resolve("b.csv"), "--chart", folder.resolve("b.svg"));
    return Pgleap.runWith(
        Map.of("PATH", programs.toString()),
        new byte[0],
        "bench",
        "--runs=1",
        outputs,
        List.of(arguments));
  }

  @Test
  void comparesEachCombinationBesidePgRestore() throws Exception {
    Path archive = Files.copy(PIPED, folder.resolve("R&D <1>.dump"));
    Result result =
        bench(archive, "-t", "tags", "--skip=seek,hybrid", "--skip-distance=4k,1M").succeeded();
    assertThat(result.out()).contains("MB from storage", "pgleap --skip=hybrid --skip-distance=1M");
    assertThat(Files.readAllLines(folder.resolve("b.csv")))
        .map(line -> line.replaceAll(",[\\d.]+(?=,|$)", ",N"))
        .containsExactly(
            "program,cache,locate,skip,skip_distance,prefetch,direct_io,io_concurrency,"
                + "io_combine_limit,jobs,runs,median_seconds,min_seconds,max_seconds,locator_used,"
                + "reads,seeks,bytes_walked,bytes_requested,bytes_from_storage",
            "pgleap,cold,,seek,,,,,,,N,N,N,N,walk,N,N,N,N,N",
            "pgleap,cold,,hybrid,4k,,,,,,N,N,N,N,walk,N,N,N,N,N",
            "pgleap,cold,,hybrid,1M,,,,,,N,N,N,N,walk,N,N,N,N,N",
            "pg_restore,cold,,,,,,,,,N,N,N,N,,,,,,N");
    String chartText =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("b.svg").toFile())
            .getDocumentElement()
            .getTextContent();
    assertThat(chartText).contains("R&D <1>.dump: tags", "pgleap --skip=seek", "pg_restore");
  }

  @Test
  void pgRestoreIsTimedOnTheSameTables() throws IOException {
    Path script = folder.resolve("script.sql");
    Path recorder =
        Files.writeString(
            folder.resolve("pg_restore"),
            "#!/bin/sh\nexec '%s/pg_restore' \"$@\" >'%s'\n"
                .formatted(Postgres.current().bin(), script));
    assertThat(recorder.toFile().setExecutable(true)).isTrue();
    List<String> tables = List.of("-t", "public.orders", "-t", "\"tags\"");

    benchWith(folder, PIPED, tables, "--skip=seek", "--cache=warm").succeeded();

    assertThat(Files.readAllLines(script))
        .filteredOn(line -> line.startsWith("COPY "))
        .map(line -> line.split(" ", -1)[1])
        .containsExactly("public.orders", "public.tags");
  }

  @Test
  void jobsRestoreIntoAScratchDatabaseThatIsDropped() throws IOException {
    Database named = Server.shared().newDatabase();
    bench(PIPED, "-j2", "--cache=warm", "-d", named.conninfo()).succeeded();
    assertThat(Files.readAllLines(folder.resolve("b.csv")))
        .hasSize(3)
        .anyMatch(line -> line.startsWith("pgleap,warm,,,,,,,,2,"))
        .anyMatch(line -> line.startsWith("pg_restore,warm,,,,,,,,2,"));
    assertThat(named.value("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))
        .isEqualTo("0");
    assertThat(named.value("SELECT count(*) FROM pg_database WHERE datname LIKE 'pgleap_bench%'"))
        .isEqualTo("0");
  }

  @Test
  void mistakesAreRefusedBeforeAnyRun() {
    assertThat(bench(PIPED, "-j2").exited(1).err()).contains("requires option -d");
    assertThat(bench(PIPED, "--locate=walk,wlak").exited(1).err())
        .contains("\"wlak\"")
        .doesNotContain("round");
    assertThat(bench(PIPED, "-t", "public.odrers").exited(1).err())
        .contains("public.odrers", "not found")
        .doesNotContain("round");
    assertThat(bench(folder.resolve("absent")).exited(1).err()).contains("No such file");
    assertThat(Pgleap.run("probe", folder.resolve("absent")).exited(1).err())
        .contains("not an existing");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  @Tag("slow")
  void probeSavesUnderTheCacheHomeAndItsFlagsAreAccepted() {
    Map<String, String> cache = Map.of("XDG_CACHE_HOME", folder.resolve("cache").toString());
    String json = Pgleap.runWith(cache, new byte[0], "probe", "--json", folder).succeeded().out();
    assertThat(folder.resolve("cache/pgleap")).isNotEmptyDirectory();
    String flags = json.replaceAll("(?s).*\"flags\" : \"([^\"]*)\".*", "$1");
    Pgleap.run(List.of(flags.split(" ", -1)), "-f", "-", PIPED).succeeded();
  }
}
