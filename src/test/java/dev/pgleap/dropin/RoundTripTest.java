package dev.pgleap.dropin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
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
          -O -s              | -O
          -O                 | -e
          -O                 | -c -1
          -O -s              | --no-data-for-failed-tables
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
          ''  | -n sales
          ''  | --transaction-size=5
          ''  | --use-set-session-authorization
          ''  | --role=rich_owner
          ''  | --no-tablespaces --no-table-access-method --no-comments
          -s  | -O
          -s  | -a
          -s  | -a --disable-triggers -S postgres
          -s  | -a --enable-row-security --role=rich_reader
          """)
  void optionsAndErrorsOnTheRichArchive(String beforehand, String options) {
    assertSameOutcome(RICH, beforehand, OptionSets.words(options));
  }

  /** pg_restore fails on some drops in each of these runs. */
  @Tag("slow")
  @Test
  void cleanReplacesTheRichArchiveWithoutAnError() {
    Database theirs = Server.shared().newDatabase();
    Postgres.pgRestore("-d", theirs.conninfo(), RICH).succeeded();
    Database ours = Server.shared().newDatabase();
    for (String options : List.of("-c --if-exists", "-c", "-c --if-exists -1")) {
      Pgleap.run("-d", ours.conninfo(), OptionSets.words(options), RICH).succeeded();
      Judge.assertSameText(options, theirs.snapshot(), ours.snapshot());
    }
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
    assertThat(Pgleap.run("-C", "-d", maintenance, archive).exited(1).err())
        .contains(
            "database \"" + source.name() + "\" already exists", "has rows, so none were added");
    Judge.assertSameText("after -C", original, source.snapshot("--create"));
  }

  /** Returns the database that pgleap restored into. */
  private Database assertSameOutcome(Path archive, String beforehand, List<String> options) {
    Database theirs = Server.shared().newDatabase();
    Database ours = Server.shared().newDatabase();
    if (!beforehand.isEmpty()) {
      for (Database target : List.of(theirs, ours)) {
        Postgres.pgRestore("-d", target.conninfo(), OptionSets.words(beforehand), archive);
      }
    }
    Result theirRun =
        Postgres.pgRestore("-d", theirs.conninfo(), options, withoutSchemaPublic(archive), archive);
    // Without -v, the errors that follow from another are only summed up.
    Result ourRun = Pgleap.run("-v", "-d", ours.conninfo(), options, archive);

    assertThat(ourRun.exitCode()).as("%s\n%s", theirRun, ourRun).isEqualTo(theirRun.exitCode());
    // Rows for existing tables load in the order of their keys, and so do their errors.
    boolean anyOrder = beforehand.equals("-s");
    Judge.assertSameText("standard error", errors(theirRun, anyOrder), errors(ourRun, anyOrder));
    Judge.assertSameText(ourRun.toString(), theirs.snapshot(), ours.snapshot());
    return ours;
  }

  /** The options that keep pg_restore from creating the schema, which pgleap does not either. */
  private List<Object> withoutSchemaPublic(Path archive) {
    String listing = Postgres.pgRestore("-l", archive).raw();
    String without = listing.replaceAll("(?m)^\\d+; \\d+ \\d+ SCHEMA - public .*\n", "");
    if (!Postgres.pgRestore("-s", "-f-", archive).raw().contains("\nCREATE SCHEMA public;")) {
      return List.of();
    }
    try {
      return List.of("-L", Files.writeString(folder.resolve("list"), without, ISO_8859_1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The server's refusals and their count, without what depends on names. */
  private static String errors(Result run, boolean sorted) {
    Stream<String> errors =
        Stream.of(run.err().split("(?m)^(pg_restore|pgleap): (error: )?"))
            .filter(message -> message.matches("(?s).*(ERROR:  |errors ignored).*"))
            .map(message -> message.replaceAll("\\bdb\\d+\\b", "DATABASE").replace("\\x0d", "\r"))
            .map(String::stripTrailing);
    return String.join("\n", (sorted ? errors.sorted() : errors).toList());
  }
}
