package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesAndPatternsTest {
  private static List<String> dataIn(Result script) {
    return script
        .succeeded()
        .out()
        .lines()
        .filter(line -> line.matches("COPY .* FROM stdin;|SELECT pg_catalog.setval.*"))
        .sorted()
        .toList();
  }

  @Test
  void aQualifiedNameSelectsOneTableAndAPlainOneEverySchemas() {
    assertEquals(2, dataIn(Pgleap.run("-f", "-", "-t", "invoices", Live.ARCHIVE)).size());
    Database db = Live.empty();
    Live.restore(db, "-t", "PUBLIC.\"invoices\"").succeeded();
    assertEquals("the other schema", db.value("SELECT note FROM invoices"));
    assertEquals(1, dataIn(Pgleap.run("-f", "-", "-t", Live.ODD, Live.ARCHIVE)).size());
  }

  @Test
  void aLiteralNameComesFirst(@TempDir Path folder) {
    Database db = Live.empty().execute("CREATE TABLE t (a int); CREATE TABLE \"public.t\" (b int)");
    assertEquals(
        List.of("COPY public.\"public.t\" (b) FROM stdin;"),
        dataIn(Pgleap.run("-f", "-", "-t", "public.t", db.dump(folder.resolve("a.dump")))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-s", "--with-dependents"})
  void aMisspeltNameGetsAWarningWithTheNearest(String mode) {
    assertSays(
        Pgleap.run("-f", "-", mode, "-t", "app.invoces", Live.ARCHIVE).succeeded().err(),
        "warning: table \"app.invoces\" not found",
        "nearest names are app.invoices");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "invoices",
        "*.INVOICES",
        "app.events",
        "app.events_?*",
        "app.*",
        "\"Odd \"\"one\"\"\".\"It's; a.b \\\"*",
        "(app|public).(clients|trucks)",
        "app.events_[[:digit:]]",
        "app.events_[[:xdigit:]]",
        "app.events[[:word:]][[:ascii:]]",
        "\"*\"",
        "*seq"
      })
  void aPatternLeavesOutWhatItWouldInPgDump(String pattern) {
    String option = "--exclude-table-data=" + pattern;
    assertEquals(
        dataIn(Pgleap.run("-f", "-", Live.dump(option))),
        dataIn(Pgleap.run("-f", "-", option, Live.ARCHIVE)));
  }

  @Test
  void theDefinitionStaysAndAPatternThatMissesSaysSo() {
    Database db = Live.empty();
    Result result =
        Live.whole(db, "events", "--exclude-table-data=events_1", "--exclude-table-data=none");
    assertSays(result.succeeded().err(), "pattern \"none\" matches no table");
    assertEquals(
        "0|10", db.value("SELECT (SELECT count(*) FROM app.events_1), count(*) FROM app.events"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--no-owner", "--with-dependents"})
  void aListingLeavesOutTheDataAndWarnsOnce(String mode, @TempDir Path folder) throws IOException {
    String all = Pgleap.run("-l", Live.ARCHIVE).succeeded().out();
    Path list = Files.writeString(folder.resolve("list"), all + "nonsense\n");
    Result result =
        Pgleap.run(
            "-l", mode, "-L", list, "-tcountdown", "--exclude-table-data=countdown", Live.ARCHIVE);
    assertSays(result.succeeded().out(), "TABLE public countdown");
    assertFalse(result.out().contains("TABLE DATA"), result.out());
    assertEquals("pgleap: warning: line ignored: nonsense\n", result.err());
  }

  @ParameterizedTest
  @CsvSource({
    "a.b.c.d, too many dotted names",
    "other.app.x, cross-database",
    "(a, Unclosed group"
  })
  void aBadPatternIsRefused(String pattern, String message) {
    Result result = Pgleap.run("-f", "-", "--exclude-table-data=" + pattern, Live.ARCHIVE);
    assertSays(result.exited(1).err(), message);
  }
}
