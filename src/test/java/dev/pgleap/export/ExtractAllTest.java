package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files {@code extract} writes, and what their names say. */
class ExtractAllTest {
  private static final Path FOLDER = Scratch.folder();

  private static Database database;
  private static Path dump;

  @TempDir Path out;

  @BeforeAll
  static void dump() {
    database =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE a AS SELECT 1 AS n;
                CREATE VIEW v AS TABLE a;
                CREATE TABLE p (n int) PARTITION BY LIST (n);
                CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
                CREATE SCHEMA s;
                CREATE TABLE s.p2 PARTITION OF p FOR VALUES IN (2);
                INSERT INTO p VALUES (1), (2);
                CREATE SCHEMA "..";
                CREATE TABLE ".."."/x y" AS SELECT 'slash' AS t;
                CREATE TABLE ".."."Größe" AS SELECT 'upper' AS t;
                CREATE TABLE ".."."größe" AS SELECT 'lower' AS t;
                """);
    dump = database.dumpPiped(FOLDER.resolve("all.dump"));
  }

  @Test
  void namesStayInTheFolderAndApartWhereCaseIsIgnored() throws IOException {
    extractAll(dump, "-n", "..", "-j3").succeeded();
    assertThat(contents())
        .isEqualTo(
            "%2E%2E.%2Fx%20y.csv=t slash %2E%2E.Größe.csv=t upper %2E%2E.größe~2.csv=t lower");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-N..                                  | public.a.csv=n 1 public.p.csv=n 1 2",
        "-npublic                              | public.a.csv=n 1 public.p.csv=n 1 2",
        "-tp -tp1                              | public.p.csv=n 1 2",
        "-tp1 -ts.p2 --format=copy             | public.p1.copy=1 s.p2.copy=2",
        "-tp -Ns                               | public.p.csv=n 1",
        "-N.. --exclude-table=p1               | public.a.csv=n 1 public.p.csv=n 2",
        "-N.. --exclude-table-data=a           | public.p.csv=n 1 2",
        "-N.. --exclude-table-and-children=p   | public.a.csv=n 1",
        "-N.. --exclude-table=a --format=jsonl | public.p.jsonl={\"n\":1} {\"n\":2}"
      })
  void theSelectionOptionsChooseTheTables(String options, String expected) throws IOException {
    assertThat(extractAll(dump, options.split(" ")).succeeded().err()).isEmpty();
    assertThat(contents()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "-ta -tb, not found",
    "-nt, not found",
    "-tv, is a view",
    "-ta -Npublic, leave it out"
  })
  void aNameThatGivesNoTableFailsBeforeAnyFile(String options, String reason) {
    assertThat(extractAll(dump, options.split(" ")).exited(1).err()).contains(reason);
    assertThat(out).isEmptyDirectory();
  }

  @Test
  void aTableWhoseRowsTheArchiveLacksIsNamed() {
    Path partial = database.dump(FOLDER.resolve("partial"), "--exclude-table-data=a");
    assertThat(extractAll(partial).succeeded().err()).contains("rows of public.a were left out");
    Path schemaOnly = database.dump(FOLDER.resolve("schema-only"), "-s");
    assertThat(extractAll(schemaOnly).exited(1).err()).contains("no rows of any table");
  }

  @Test
  void damageStopsUnlessItIsSalvaged() throws IOException {
    Path folder = database.dump(FOLDER.resolve("damaged"), "-Fd", "-Z0", "-npublic");
    try (Stream<Path> members = Files.list(folder)) {
      Files.writeString(members.sorted().findFirst().orElseThrow(), "7\n8");
    }
    extractAll(folder).exited(1);
    assertThat(out).isEmptyDirectory();
    assertThat(extractAll(folder, "--salvage").exited(1).err()).contains("kept 1 row of public.a");
    assertThat(contents()).isEqualTo("public.a.csv=n 7 public.p.csv=n 1");
  }

  @Test
  void noFileStaysIfTheOnlyChecksumFailsAtTheEnd() throws IOException {
    Path wrapped = FOLDER.resolve("wrapped.tar.gz");
    try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(wrapped))) {
      Files.copy(database.dump(FOLDER.resolve("wrapped.tar"), "-Ft"), gzip);
      gzip.write(new byte[4 << 20]);
    }
    byte[] bytes = Files.readAllBytes(wrapped);
    bytes[bytes.length - 6] ^= 1;
    extractAll(Files.write(wrapped, bytes)).exited(1);
    assertThat(out).isEmptyDirectory();
  }

  @Test
  void extensionsChooseTheFormatAndCompress() throws IOException {
    for (String name : List.of("a.jsonl", "a.JSONL.gz", "a.csv.zst", "a.txt")) {
      Pgleap.run("extract", dump, "-ta", "-o", out.resolve(name)).succeeded();
    }
    Pgleap.run("extract", dump, "-ta", "--format=copy", "-o", out.resolve("b.jsonl")).succeeded();
    extractAll(dump, "-ta", "--compress=gzip").succeeded();
    assertThat(contents())
        .isEqualTo(
            "a.JSONL.gz={\"n\":1} a.csv.zst=n 1 a.jsonl={\"n\":1} a.txt=n 1 b.jsonl=1"
                + " public.a.csv.gz=n 1");
  }

  @ParameterizedTest
  @CsvSource({
    "--all, requires -o FOLDER",
    "-ta -j2, require --all",
    "-ta --spreadsheet -ox.parquet, requires --format=csv",
    "-ta --compress=lz4, 'use gzip, zstd or none'"
  })
  void optionsThatDoNotGoTogetherAreRefused(String options, String reason) {
    List<Object> arguments = new ArrayList<>(List.of("extract", dump));
    arguments.addAll(List.of(options.split(" ")));
    assertThat(Pgleap.run(arguments.toArray()).exited(1).err()).contains(reason);
  }

  private Result extractAll(Path archive, String... options) {
    List<Object> arguments = new ArrayList<>(List.of("extract", archive, "--all", "-o", out));
    arguments.addAll(List.of(options));
    return Pgleap.run(arguments.toArray());
  }

  /** Each file's name and decompressed lines, on one line. */
  private String contents() throws IOException {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> files = Files.list(out)) {
      for (Path file : files.sorted().toList()) {
        String name = file.getFileName().toString();
        InputStream stored = Files.newInputStream(file);
        try (InputStream text =
            name.endsWith(".gz")
                ? new GZIPInputStream(stored)
                : name.endsWith(".zst") ? new ZstdInputStream(stored) : stored) {
          all.append(name).append('=').append(new String(text.readAllBytes(), UTF_8));
        }
      }
    }
    return all.toString().replace('\n', ' ').strip();
  }
}
