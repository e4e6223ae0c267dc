package dev.pgleap.dropin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A restore into a database ends as pg_restore's does: same objects, rows, errors and exit. */
class RoundTripTest {
  private static final Path SMALL = Fixtures.archive("small-zstd-piped.dump");
  private static final Path RICH = Fixtures.archive("rich-18.dump");

  private static Database rich;
  @TempDir Path folder;

  @BeforeAll
  static void loadTheSourceAndItsRoles() {
    rich = Server.shared().newDatabase().load("rich");
  }

  @Test
  void oneTableEqualsItsSourceRowForRow() {
    Database source = Server.shared().newDatabase().load("small");
    Path archive = source.dumpPiped(folder.resolve("dump"));
    Database target = Server.shared().newDatabase();

    Pgleap.run("-d", target.conninfo(), "-t", "orders", archive).succeeded();

    assertThat(target.query("TABLE orders")).hasSize(200).isEqualTo(source.query("TABLE orders"));
    assertThat(target.value("SELECT to_regclass('customers')")).isEqualTo("null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-Zlz4 --statistics", "-Fd -Zzstd --load-via-partition-root", "-Ft --inserts"})
  void theRichDatabaseComesBackAsItWas(String dumpOptions) {
    Path archive = rich.dump(folder.resolve("dump"), OptionSets.words(dumpOptions));

    Database restored = assertSameOutcome(archive, "", List.of());

    Judge.assertSameText("the source and its restore", rich.snapshot(), restored.snapshot());
    String views = "SELECT * FROM sales.totals, sales.best_day ORDER BY day";
    assertThat(restored.query(views)).isNotEmpty().isEqualTo(rich.query(views));
  }

  @Test
  void statisticsAreRestored() {
    Database target = Server.shared().newDatabase();
    Path archive = rich.dump(folder.resolve("dump"), "--statistics");

    Pgleap.run("-d", target.conninfo(), archive).succeeded();

    String ofOrders =
        "SELECT s::text FROM pg_stats s WHERE schemaname = 'sales' AND tablename = 'orders' ORDER BY 1";
    assertThat(target.query(ofOrders)).isNotEmpty().isEqualTo(rich.query(ofOrders));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # done by pg_restore beforehand | options
          ''                 | -c
          ''                 | -a
          ''                 | --role=absent
          ''                 | --role=rich_reader
          -O                 | -O
          -O                 | -e
          -O                 | -c -1
          -O                 | --no-data-for-failed-tables
          -t tags            | -1
          -t tags            | --transaction-size=2
          -s                 | -a --disable-triggers
          --section=pre-data | --section=data --section=post-data
          """)
  void optionsAndErrorsOnASmallArchive(String beforehand, String options) {
    assertSameOutcome(SMALL, beforehand, OptionSets.words(options));
  }

  @Test
  void eachFailedInsertIsOneError() {
    assertSameOutcome(Fixtures.archive("small-inserts.dump"), "-O", List.of("-a"));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''  | -1
          ''  | -O -x
          ''  | -c
          ''  | -c --if-exists
          ''  | -n sales
          ''  | --transaction-size=5
          ''  | --use-set-session-authorization
          ''  | --role=rich_owner
          ''  | --no-tablespaces --no-table-access-method --no-comments
          -e  | -O
          -e  | -c
          -e  | -c --if-exists -1
          -s  | -a
          -s  | -a --disable-triggers -S postgres
          -s  | -a --enable-row-security --role=rich_reader
          """)
  void optionsAndErrorsOnTheRichArchive(String beforehand, String options) {
    assertSameOutcome(RICH, beforehand, OptionSets.words(options));
  }

  static Stream<Path> oldArchives() {
    return Fixtures.archives("rich-*").stream();
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("oldArchives")
  void archivesOfOtherVersions(Path archive) {
    assertSameOutcome(archive, "", List.of("-O", "-x"));
  }

  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> archivesOfOtherPeople() {
    return DynamicTest.stream(
        Fixtures.corpus("v*").stream(), Path::toString, this::archivesOfOtherVersions);
  }

  @Test
  void largeObjectsInTheOldLayout() {
    Database restored = assertSameOutcome(Fixtures.archive("rich-13.dir"), "", List.of());
    assertThat(restored.value("SELECT encode(lo_get(4294967295), 'escape')")).isEqualTo("highest");
  }

  @Test
  void createMakesTheDatabaseWithItsPropertiesAndCleanReplacesIt() {
    Database source = Server.shared().newDatabase("CONNECTION LIMIT 20").load("small");
    source.execute("ALTER DATABASE " + source.name() + " SET work_mem = '7MB'");
    Path archive = source.dumpPiped(folder.resolve("dump"));
    String original = source.snapshot("--create");
    String maintenance = Server.shared().database("postgres").conninfo();
    source.execute("CREATE TABLE newer ()");

    Pgleap.run("-C", "-c", "-d", maintenance, archive).succeeded();
    Judge.assertSameText("after -C -c", original, source.snapshot("--create"));

    // Creating fails, and the restore goes on in the database that is there.
    Result theirs = Postgres.pgRestore("-C", "-d", maintenance, archive).exited(1);
    assertSameErrors(theirs, Pgleap.run("-C", "-d", maintenance, archive));
  }

  /** Returns the database that pgleap restored into. */
  private static Database assertSameOutcome(Path archive, String beforehand, List<String> options) {
    Database theirs = Server.shared().newDatabase();
    Database ours = Server.shared().newDatabase();
    if (!beforehand.isEmpty()) {
      for (Database target : List.of(theirs, ours)) {
        Postgres.pgRestore("-d", target.conninfo(), OptionSets.words(beforehand), archive);
      }
    }
    Result theirRun = Postgres.pgRestore("-d", theirs.conninfo(), options, archive);
    Result ourRun = Pgleap.run("-d", ours.conninfo(), options, archive);

    assertSameErrors(theirRun, ourRun);
    Judge.assertSameText(ourRun.toString(), theirs.snapshot(), ours.snapshot());
    return ours;
  }

  private static void assertSameErrors(Result theirs, Result ours) {
    assertThat(ours.exitCode()).as("%s\n%s", theirs, ours).isEqualTo(theirs.exitCode());
    Judge.assertSameText("standard error", errors(theirs), errors(ours));
  }

  /** All that was printed, but for our hints and what depends on names and terminals. */
  private static String errors(Result run) {
    return run.err()
        .replaceAll("(?m)^pgleap: hint: .*\n", "")
        .replaceAll("(?m)^(pg_restore|pgleap): ", "")
        .replaceAll("\\bdb\\d+\\b", "DATABASE")
        .replace("\\x0d", "\r")
        .stripTrailing();
  }
}
