package dev.pgleap.plain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.Entry;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.dropin.Judge;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rich database, dumped as plain SQL, gives what psql gives and what an archive gives. */
class RichScriptTest {
  @TempDir static Path folder;
  private static Database rich;
  private static String snapshot;
  private static Path script;
  private static Path archive;

  @BeforeAll
  static void dump() {
    rich = Server.shared().newDatabase().load("rich");
    script = rich.dump(folder.resolve("rich.sql"), "-Fp", "--statistics");
    archive = rich.dump(folder.resolve("rich.dump"), "--statistics");
    Database judged = Server.shared().newDatabase();
    judged.psql("-f", script).run().succeeded();
    snapshot = judged.snapshot();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j4"})
  void restoresAsPsqlDoes(String jobs) {
    assertRestores(script, jobs);
  }

  @Test
  void theFormatOptionTakesAScriptAndNothingElse() {
    assertThat(Pgleap.run("-l", "-Fp", script).succeeded().out()).contains("TABLE DATA");
    assertThat(Pgleap.run("-l", "-Fp", archive).exited(1).err()).contains("it is not plain SQL");
  }

  @Test
  void hasTheEntriesOfTheArchiveWithOrWithoutComments() throws IOException {
    Judge.assertSameText("the entries", entries(archive), entries(script));
    Path bare = folder.resolve("bare.sql");
    Files.writeString(bare, Files.readString(script).replaceAll("(?m)^--\n-- .*\n--\n", ""));
    assertThat(Files.readString(bare)).doesNotContain("Type: INDEX");
    // Only a comment tells whose rows are loaded through the partitioned table.
    String routed =
        entries(script).replace("TABLE DATA public.by_status_only", "TABLE DATA public.by_status");
    Judge.assertSameText("without comments", routed, entries(bare));
  }

  @Test
  void eachTableComesWithTheSameDependentsAsFromTheArchive() throws IOException {
    try (Archive plain = Archive.open(script);
        Archive custom = Archive.open(archive)) {
      List<Entry> tables =
          custom.entries().stream().filter(entry -> entry.type().equals("TABLE")).toList();
      assertThat(tables).hasSizeGreaterThan(10);
      for (Entry table : tables) {
        assertThat(withDependents(plain, table))
            .as(table.qualifiedName())
            .isEqualTo(withDependents(custom, table));
      }
    }
  }

  @Test
  void diffFindsItEqualToTheArchiveAndToTheDatabase() {
    // An archive spells the grants on a group of large objects in a form of its own.
    Pgleap.run("diff", "-x", script, archive).succeeded();
    Pgleap.run("diff", script, "-d", rich.conninfo()).succeeded();
  }

  @Test
  void aDryRunAdaptingAndAJournalWorkAsWithAnArchive() {
    Database target = Server.shared().newDatabase();
    Pgleap.run("--dry-run", "-d", target.conninfo(), script).succeeded();
    Pgleap.run("--resume", "--adapt", "-j2", "-d", target.conninfo(), script).succeeded();
    Judge.assertSameText("psql's and ours", snapshot, target.snapshot());
  }

  @Tag("slow")
  @Test
  void anOlderServerGetsNoSettingThatItLacks() {
    try (Server old = Server.builder().version("13").start()) {
      Path small = Server.shared().newDatabase().load("small").dump(folder.resolve("small"), "-Fp");
      Database target = old.newDatabase();
      Pgleap.run("-d", target.conninfo(), small).succeeded();
      assertThat(target.query("TABLE orders")).hasSize(200);
    }
  }

  @Test
  void cleanDropsAllThatItCreates() {
    Database target = assertRestores(script, "-j2");
    Path withDrops = rich.dump(folder.resolve("clean.sql"), "-Fp", "--clean");
    assertThat(Pgleap.run("-c", "-d", target.conninfo(), withDrops).succeeded().err()).isEmpty();
    Judge.assertSameText("psql's and ours", snapshot, target.snapshot());
  }

  @Test
  void pgRestoreTakesTheRepackedCopyInParallel() {
    Path copy = folder.resolve("repacked.dump");
    Pgleap.run("repack", "-o", copy, script).succeeded();
    Database target = Server.shared().newDatabase();
    Postgres.pgRestore("-j4", "-d", target.conninfo(), copy).succeeded();
    Judge.assertSameText("psql's and ours", snapshot, target.snapshot());
    Pgleap.run("verify", copy).succeeded();
  }

  @Test
  void aPipeIsRestoredInInstalments() {
    Database target = Server.shared().newDatabase();
    byte[] bytes = rich.pgDump("-Fp", "-Z1").run().succeeded().bytes();
    assertThat(Instalments.restore(2000, bytes, "-j3", "-d", target.conninfo()).succeeded().err())
        .isEmpty();
    Judge.assertSameText("psql's and ours", snapshot, target.snapshot());
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Z1 --column-inserts --rows-per-insert=7 --load-via-partition-root"})
  void otherFormsRestoreAlike(String options) {
    Object[] words = ("-Fp " + options).split(" ");
    assertRestores(rich.dump(folder.resolve("other"), words), "-j4");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "-Zzstd --inserts",
        "-Zlz4 --quote-all-identifiers --load-via-partition-root",
        "--use-set-session-authorization --disable-dollar-quoting -v",
        "--clean --if-exists --create"
      })
  void moreFormsRestoreAlike(String options) {
    otherFormsRestoreAlike(options);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"9.5", "13"})
  void olderReleasesRestoreAsWithPsql(String release) {
    try (Server old = Server.builder().version(release).start()) {
      Database source = old.newDatabase().load("rich");
      Path dump = source.dump(folder.resolve(release), "-Fp");
      assertRestoresAsPsql(dump, old);
      assertRestoresAsPsql(dump, Server.shared());
      assertThat(Pgleap.run("-l", dump).out()).doesNotContain(" STATEMENT ");
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("corpus")
  void otherPeoplesArchivesAsScriptsRestoreAsWithPsql(Path other) {
    Path dump = folder.resolve("corpus.sql");
    Postgres.pgRestore("-f", dump, other).succeeded();
    assertRestoresAsPsql(dump, Server.shared());
  }

  /** pgleap may get past an error of psql's, as where the schema public exists. */
  private static void assertRestoresAsPsql(Path dump, Server server) {
    Database judged = server.newDatabase();
    boolean clean =
        !judged.psql("-v", "ON_ERROR_STOP=0", "-f", dump).run().err().contains("ERROR:");
    for (String jobs : List.of("-j1", "-j4")) {
      Database target = server.newDatabase();
      Result result = Pgleap.run(jobs, "-d", target.conninfo(), dump);
      assertThat(result.exitCode()).as("%s", result).isLessThanOrEqualTo(clean ? 0 : 1);
      Judge.assertSameText("psql's and ours at " + jobs, judged.snapshot(), target.snapshot());
    }
  }

  static List<Path> corpus() {
    return Fixtures.corpus("v*");
  }

  private static Database assertRestores(Path dump, String jobs) {
    Database target = Server.shared().newDatabase();
    assertThat(Pgleap.run(jobs, "-d", target.conninfo(), dump).succeeded().err())
        .doesNotContain("warning");
    Judge.assertSameText("psql's and ours", snapshot, target.snapshot());
    return target;
  }

  /** An archive has the database too, and large objects in groups. */
  private static String entries(Path file) throws IOException {
    try (Archive opened = Archive.open(file)) {
      return opened.entries().stream()
          .map(entry -> entry.type() + " " + entry.qualifiedName())
          .filter(line -> !line.matches("(?s)(BLOB|DATABASE|\\w+ \"(DATABASE|LARGE OBJECT)).*"))
          .sorted()
          .collect(Collectors.joining("\n"));
    }
  }

  private static List<String> withDependents(Archive opened, Entry table) throws IOException {
    String name =
        Stream.of(table.schema().orElseThrow(), table.name())
            .map(part -> '"' + part.replace("\"", "\"\"") + '"')
            .reduce((schema, own) -> schema + '.' + own)
            .orElseThrow();
    ByteArrayOutputStream listing = new ByteArrayOutputStream();
    try {
      opened.writeListing(
          listing,
          RestoreOptions.builder()
              .table(name)
              .with(RestoreFlag.WITH_DEPENDENTS, RestoreFlag.NO_OWNER)
              .build());
    } catch (PgleapException refusal) {
      return List.of(refusal.getMessage());
    }
    return listing
        .toString(UTF_8)
        .lines()
        .filter(line -> !line.startsWith(";"))
        .map(line -> line.replaceFirst("^\\d+; \\d+ \\d+ (.*) \\S*$", "$1"))
        .sorted()
        .toList();
  }
}
