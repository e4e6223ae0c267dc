package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InspectCommandTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "small-gzip-piped.dump, custom, gzip, no",
    "small-zstd-redirected.dump, custom, zstd, no",
    "small-none-file.dump, custom, none, yes",
    "small-lz4.dir, directory, lz4, yes",
    "small.tar, tar, none, yes"
  })
  void showsHowItIsStoredAndTheLargestTableFirst(
      String name, String format, String codec, String offsets) {
    assertThat(Pgleap.run("inspect", Fixtures.archive(name)).succeeded().out())
        .containsPattern("Format: +" + format + ", version 1.16")
        .containsPattern("Compression: +" + codec)
        .containsPattern("Offsets: +" + offsets)
        .containsPattern("pg_dump: +18")
        .containsPattern("Table\n +[\\d.]+ kB  public.orders\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rich-18.dump", "small-none-piped.dump"})
  void aPipeGivesTheSizesOfTheFile(String name) throws IOException {
    Path archive = Fixtures.archive(name);
    String piped =
        Pgleap.runWith(Map.of(), Files.readAllBytes(archive), "inspect").succeeded().out();
    String fromFile = Pgleap.run("inspect", archive).out();
    assertThat(piped).endsWith(fromFile.substring(fromFile.indexOf("Format")));
  }

  @Test
  void jsonNamesRolesExtensionsAndTablesAndNoNameReachesTheTerminal() {
    Database database = Server.shared().newDatabase();
    database.execute(
        """
        CREATE EXTENSION citext;
        CREATE ROLE "Inspect Reader";
        CREATE TABLE U&"red\\001b[31m\\009b" AS SELECT 1 AS n;
        CREATE TABLE parent (n int) PARTITION BY LIST (n);
        GRANT SELECT ON parent TO "Inspect Reader", PUBLIC;
        """);
    Path archive = database.dumpPiped(folder.resolve("dump"), "-Z0");
    String json = Pgleap.run("inspect", archive, "--json").succeeded().out();
    String query =
        "SELECT j->'roles', j->'extensions', j->'offsets', j->'tables'->0->'bytes',"
            + " (j->'tables'->1) - 'columns' - 'keys' FROM CAST($j$%s$j$ AS jsonb) j";
    assertThat(database.value(query.formatted(json)))
        .isEqualTo(
            "[\"Inspect Reader\", \"postgres\"]|[\"citext\"]|false|28|"
                + "{\"name\": \"parent\", \"bytes\": 0, \"schema\": \"public\", \"has_data\": false}");
    assertThat(json + Pgleap.run("inspect", archive).out()).doesNotContain("\u001b", "\u009b");
  }

  @Test
  void aTruncatedArchiveIsShownAndThenReported() throws IOException {
    byte[] bytes = Files.readAllBytes(Fixtures.archive("small-none-piped.dump"));
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 1000));
    Result result = Pgleap.run("inspect", cut).exited(1);
    assertThat(result.out()).contains(" B  public.customers", "damaged  public.orders");
    assertThat(result.err()).contains("truncated");
  }
}
