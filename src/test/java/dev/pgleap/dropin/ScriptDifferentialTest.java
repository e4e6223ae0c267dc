package dev.pgleap.dropin;

import static dev.pgleap.dropin.Judge.SCRIPT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts and listings equal those of pg_restore 18, byte for byte. */
class ScriptDifferentialTest {
  @TempDir static Path folder;
  private static Database source;
  private static Path piped;
  private static Path directory;
  private static Path tar;

  /** The exotic database, as this machine's pg_dump writes it in each format and codec. */
  private static final List<Path> FRESH = new ArrayList<>();

  @BeforeAll
  static void dumpOneOfEverything() {
    source = Server.shared().newDatabase().load("exotic");
    for (String codec : List.of("none", "gzip", "lz4", "zstd")) {
      List<String> options = List.of("--statistics", "-Z", codec);
      FRESH.add(source.dumpPiped(folder.resolve(codec + "-piped"), options));
      FRESH.add(source.dump(folder.resolve(codec + "-directory"), "-Fd", options));
    }
    piped = folder.resolve("gzip-piped");
    directory = folder.resolve("gzip-directory");
    tar = source.dump(folder.resolve("tar"), "-Ft", "--statistics");
    FRESH.add(tar);
    FRESH.add(source.dump(folder.resolve("file"), "--statistics"));
    FRESH.add(source.dumpRedirected(folder.resolve("redirected"), "--statistics"));
  }

  @TestFactory
  Stream<DynamicTest> everyArchiveUnderAFewOptions() {
    return compare(everyArchive(), OptionSets.FEW);
  }

  @TestFactory
  Stream<DynamicTest> theCorpusUnderAFewOptions() {
    return compare(Fixtures.corpus("v*"), OptionSets.FEW);
  }

  @TestFactory
  Stream<DynamicTest> oneArchiveUnderEveryOption() {
    return compare(List.of(piped), OptionSets.all());
  }

  @TestFactory
  Stream<DynamicTest> eachFormatUnderRandomOptions() {
    return compare(List.of(piped, directory, tar), OptionSets.random(1, 25));
  }

  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> richArchivesOfAllVersionsUnderEveryOption() {
    List<Path> archives = new ArrayList<>(Fixtures.archives("rich-*"));
    archives.addAll(List.of(directory, tar, folder.resolve("redirected"), folder.resolve("file")));
    return Stream.concat(
        compare(archives, OptionSets.all()), compare(archives, OptionSets.random(2, 60)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--inserts",
        "--column-inserts --rows-per-insert=3 --on-conflict-do-nothing",
        "--load-via-partition-root",
        "--schema-only",
        "--data-only",
        "--statistics-only",
        "--quote-all-identifiers",
        "--binary-upgrade",
        "-t sales.orders"
      })
  void archivesMadeWithOtherDumpOptions(String dumpOptions, @TempDir Path work) {
    Path archive = source.dumpPiped(work.resolve("dump"), OptionSets.words(dumpOptions));
    OptionSets.FEW.forEach(options -> assertSameScriptAndListing(archive, options));
  }

  @Test
  void anArchiveWithBackslashEscapesInItsStrings(@TempDir Path work) {
    Path archive = work.resolve("dump");
    source
        .pgDump("-Fc", "--inserts", "-f", archive)
        .env("PGOPTIONS", "-c standard_conforming_strings=off")
        .run()
        .succeeded();
    assertThat(Judge.assertSameRun(SCRIPT, archive).raw()).contains("conforming_strings = off");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Odd \"name\" it's \\ größe", "Plain_1.0"})
  void aDatabaseNameThatPsqlMustBeToldCarefully(String name, @TempDir Path work) {
    source.execute("CREATE DATABASE \"" + name.replace("\"", "\"\"") + "\" CONNECTION LIMIT 9");
    Path archive = Server.shared().database(name).dump(work.resolve("dump"));
    Judge.assertSameRun(SCRIPT, "-C", "-c", archive).succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd-piped", "redirected", "file", "tar"})
  void fromAPipe(String name) throws IOException {
    byte[] archive = Files.readAllBytes(folder.resolve(name));
    for (Object options : List.of("-l", SCRIPT, List.of(SCRIPT, "-t", "orders"))) {
      Result theirs = Postgres.current().command("pg_restore", options).stdin(archive).run();
      Judge.assertSameOutput(theirs.succeeded(), Pgleap.runWith(Map.of(), archive, options));
    }
  }

  @Test
  void aNamedFormat() {
    Judge.assertSameRun("-l", "-Fc", piped).succeeded();
    Judge.assertSameRun("-l", "--format=directory", directory).succeeded();
    Judge.assertSameRun("-l", "-F", "T", tar).succeeded();
    Judge.assertSameRun("-l", "-Fc", tar).exited(1);
    Judge.assertSameRun("-l", "-Ft", piped).exited(1);
    Judge.assertSameRun("-l", "-Fd", piped).exited(1);
  }

  @Test
  void anUnpackedTar(@TempDir Path unpacked) {
    Command.of("tar", "-xf", tar, "-C", unpacked).run().succeeded();
    // The packed one is the judge, since pg_restore cannot find an unpacked one's large objects.
    Judge.assertSameOutput(
        Postgres.pgRestore(SCRIPT, tar).succeeded(), Pgleap.run(SCRIPT, unpacked));
  }

  @Test
  void intoAFile(@TempDir Path work) throws IOException {
    for (String mode : List.of("--list", "--restrict-key=judge")) {
      Path ours = Files.writeString(work.resolve("ours"), "older and longer\n".repeat(20_000));
      assertThat(Pgleap.run(mode, "-f", ours, piped).succeeded().out()).isEmpty();
      assertThat(ours).hasBinaryContent(Postgres.pgRestore(mode, "-f-", piped).bytes());
    }
  }

  private static List<Path> everyArchive() {
    return Stream.of(FRESH, Fixtures.archives("*")).flatMap(List::stream).toList();
  }

  private static Stream<DynamicTest> compare(List<Path> archives, List<List<String>> optionSets) {
    List<DynamicTest> tests = new ArrayList<>();
    for (Path archive : archives) {
      // Without this, an archive that neither program can read would pass.
      Postgres.pgRestore("-f", "/dev/null", archive).succeeded();
      for (List<String> options : optionSets) {
        String name = archive.getFileName() + " " + options;
        tests.add(dynamicTest(name, () -> assertSameScriptAndListing(archive, options)));
      }
    }
    return tests.stream();
  }

  private static void assertSameScriptAndListing(Path archive, List<String> options) {
    Judge.assertSameRun(SCRIPT, options, archive);
    Judge.assertSameRun(archive, "-l", options);
  }
}
