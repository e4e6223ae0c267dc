package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.Finding;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.RestoreReport;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code --report} says of rows, however the restore ends. */
class ReportTest {
  /** Row 7 of b fails its check in a database that sets test.refuse; c waits at a gate. */
  private static final String SOURCE =
      Gate.FUNCTION
          + """
          CREATE TABLE a (id int PRIMARY KEY, note text);
          CREATE TABLE b (id int CHECK (id <> 7 OR current_setting('test.refuse', true) IS NULL));
          CREATE TABLE "c ""é" (id int CHECK (public.gate('report', id)));
          CREATE VIEW of_a AS SELECT id FROM a;
          INSERT INTO a SELECT n, 'note ' || n FROM generate_series(1, 30) n;
          INSERT INTO b SELECT generate_series(1, 20);
          INSERT INTO "c ""é" VALUES (1);
          SELECT lo_from_bytea(4711, 'a large object');
          """;

  @TempDir static Path archives;
  private static Database source;
  private static Path archive;

  @TempDir Path folder;
  private Reports report;

  @BeforeAll
  static void dump() {
    source = Server.shared().newDatabase().execute(SOURCE);
    archive = source.dump(archives.resolve("a.dump"), "-Fc", "-Z0");
  }

  @BeforeEach
  void nameTheReport() {
    report = new Reports(folder.resolve("report.json"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j2", "-1", "--copy-format=binary"})
  void countsEachTablesRows(String option) {
    restore(empty(), archive, option).succeeded();
    assertThat(report.verdict()).isEqualTo("0 true");
    assertThat(report.tables()).containsExactly("a true 30", "b true 20", "c \"é true 1");
    assertThat(report.each("tables", "jsonb_typeof(e->'seconds')")).containsOnly("number");
    assertThat(report.findings("errors")).isEmpty();
  }

  @Test
  void addsUpThePiecesOfASplitCopy() {
    Path big =
        empty()
            .execute(
                "CREATE TABLE t AS SELECT n, repeat('x', 900) FROM generate_series(1, 40000) n")
            .dump(folder.resolve("big.dump"), "-Fc", "-Z0");
    // A publication rules out FREEZE, which would be chosen over splitting.
    Database target = empty().execute("CREATE PUBLICATION p");
    restore(target, big, "-j3").succeeded();
    assertThat(target.value("SELECT count(DISTINCT xmin::text) > 1 FROM t")).isEqualTo("t");
    assertThat(report.tables()).containsExactly("t true 40000");
  }

  @Test
  void aFailedCopyLosesOneTable() {
    restore(refusing(), archive, "-j2").exited(1);
    assertThat(report.verdict()).isEqualTo("1 false");
    assertThat(report.tables()).containsExactly("a true 30", "b false 0", "c \"é true 1");
    assertThat(report.findings("errors")).containsExactly("row-refused b");
  }

  @Test
  void aFailedInsertLosesItsOwnRows() {
    Path inserts = source.dump(folder.resolve("inserts.dump"), "-Fc", "--rows-per-insert=3");
    restore(refusing(), inserts).exited(1);
    assertThat(report.verdict()).isEqualTo("1 false");
    assertThat(report.tables()).containsExactly("a true 30", "b false 17", "c \"é true 1");
  }

  @Test
  void rowsCountOnlyOnceTheyAreCommitted() {
    restore(refusing(), archive, "-1").exited(1);
    assertThat(report.tables()).containsExactly("a false 0", "b false 0", "c \"é false 0");
    assertThat(report.findings("errors")).containsExactly("row-refused b");
    for (String option : List.of("-e", "--transaction-size=1")) {
      restore(refusing(), archive, option).exited(1);
      assertThat(report.verdict()).isEqualTo("1 false");
      assertThat(report.tables()).containsExactly("a true 30", "b false 0", "c \"é false 0");
    }
  }

  @Test
  void harmlessErrorsLeaveTheDataComplete() {
    restore(empty(), archive, "--clean").exited(1);
    assertThat(report.verdict()).isEqualTo("1 true");
    assertThat(report.each("errors", "e->>'code'")).containsOnly("nothing-to-drop");
  }

  @Test
  void aLargeObjectThatWasThereIsNotComplete() {
    restore(empty().execute("SELECT lo_from_bytea(4711, 'an older and longer one')"), archive)
        .exited(1);
    assertThat(report.verdict()).isEqualTo("1 false");
  }

  @Test
  void salvageNamesTheTableThatLostRows() throws IOException {
    Path cut = Damage.cutAt(Files.copy(archive, folder.resolve("cut.dump")), "note 11");
    restore(empty(), cut, "--salvage", "-t", "a").exited(1);
    assertThat(report.verdict()).isEqualTo("1 false");
    assertThat(report.tables()).singleElement().asString().startsWith("a false");
    assertThat(report.findings("errors")).contains("archive-damaged a");
    restore(empty(), cut).exited(1);
    assertThat(report.findings("errors")).containsExactly("archive-damaged");
    Pgleap.run(report.option(), "--salvage", "-t", "a", "-f", "-", cut).exited(1);
    assertThat(report.tables()).containsExactly("a false null");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResumedRunCoversTheEarlierOne(boolean refuses) {
    Database target = refuses ? refusing() : empty();
    try (Gate gate = new Gate(Server.shared(), "report")) {
      CompletableFuture<Result> first =
          CompletableFuture.supplyAsync(() -> restore(target, archive, "--resume"));
      gate.terminateWhoWaits();
      first.join().exited(1);
    }
    assertThat(report.verdict()).isEqualTo("1 false");
    assertThat(report.findings("errors")).endsWith("connection-failed");
    restore(target, archive, "--resume").exited(refuses ? 1 : 0);
    assertThat(report.verdict()).isEqualTo(refuses ? "1 false" : "0 true");
    assertThat(report.tables())
        .containsExactly("a true null", "b " + !refuses + " null", "c \"é true 1");
    assertThat(report.findings("errors"))
        .isEqualTo(refuses ? List.of("failed-in-earlier-run b") : List.of());
  }

  @Test
  void aSignalLeavesAReport() {
    try (Gate gate = new Gate(Server.shared(), "report");
        Running restore =
            Pgleap.command(report.option(), "-d", empty().conninfo(), archive).start()) {
      gate.awaitArrival();
      assertThat(report.findings("errors")).containsExactly("unfinished");
      restore.signal("TERM");
      restore.await().exited(1);
    }
    assertThat(report.findings("errors")).containsExactly("cancelled");
    assertThat(report.tables()).containsExactly("a true 30", "b true 20", "c \"é false 0");
  }

  @Test
  void failuresBeforeTheRestoreAreReported() {
    restore(empty(), folder.resolve("absent")).exited(1);
    assertThat(report.findings("errors")).containsExactly("archive-unreadable");
    Pgleap.run(report.option(), "-a", "-s", "-f", "-", archive).exited(1);
    assertThat(report.findings("errors")).containsExactly("bad-options");
    String nowhere = Server.shared().database("absent").conninfo() + " password=hunter2";
    Pgleap.run(report.option(), "-d", nowhere, archive).exited(1);
    assertThat(report.verdict()).isEqualTo("1 false");
    assertThat(report.findings("errors")).containsExactly("connection-failed");
    assertThat(report.text()).doesNotContain("hunter2");
  }

  @Test
  void theReportReplacesNothingButAReport() throws IOException {
    Path copy = Files.copy(archive, folder.resolve("copy.dump"));
    Path directory = source.dump(folder.resolve("dir"), "-Fd");
    Path script = folder.resolve("script");
    Pgleap.run("--report", copy, "-f", "-", copy).exited(1);
    Pgleap.run("--report", copy, "-f", "-").exited(1);
    assertThat(copy).hasSameBinaryContentAs(archive);
    Pgleap.run("--report", directory.resolve("1.dat"), "-f", "-", directory).exited(1);
    assertThat(directory.resolve("1.dat")).doesNotExist();
    Pgleap.run("--report", script, "-f", script, archive).exited(1);
    Pgleap.run("--report", folder.resolve("no/folder"), "-f", script, archive).exited(1);
    assertThat(script).doesNotExist();
  }

  @Test
  void aWholeTableTellsWhatItSkipsAndWhyItRefuses() {
    Database target = empty();
    restore(target, archive, "--with-dependents", "-t", "a").succeeded();
    assertThat(report.findings("skipped")).containsExactly("not-selected of_a");
    restore(target, archive, "--rename-table=b=a").exited(1);
    assertThat(report.findings("errors")).contains("already-exists");
  }

  @Test
  void aScriptHasNoCounts() {
    Pgleap.run(report.option(), "-t", "a", "-f", folder.resolve("script"), archive).succeeded();
    assertThat(report.verdict()).isEqualTo("0 true");
    assertThat(report.tables()).containsExactly("a true null");
  }

  @Test
  void theLibraryGetsTheSame() throws IOException {
    List<RestoreReport> reports = new ArrayList<>();
    RestoreOptions options = RestoreOptions.builder().report(reports::add).build();
    try (Archive opened = Archive.open(archive)) {
      opened.restore(empty().conninfo(), options);
      assertThatThrownBy(() -> opened.restore(refusing().conninfo(), options))
          .isInstanceOf(IncompleteRestoreException.class);
    }
    assertThat(reports).extracting(RestoreReport::dataComplete).containsExactly(true, false);
    assertThat(reports.get(1).tables())
        .extracting(RestoreReport.Table::rows)
        .containsExactly(30L, 0L, 1L);
    assertThat(reports.get(1).findings()).extracting(Finding::sqlState).containsExactly("23514");
  }

  private Result restore(Database target, Path input, String... options) {
    List<Object> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of(report.option(), "-d", target.conninfo(), input));
    return Pgleap.run(arguments.toArray());
  }

  private static Database empty() {
    return Server.shared().newDatabase();
  }

  private static Database refusing() {
    Database target = empty();
    return target.execute("ALTER DATABASE " + target.name() + " SET test.refuse = on");
  }
}
