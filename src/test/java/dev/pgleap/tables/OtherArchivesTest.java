package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole tables from older releases, other encodings and other styles of dump. */
class OtherArchivesTest {
  private static final List<String> WITH_VIEWS =
      Stream.of("orders", "customers", "paid", "totals", "best_day")
          .map(name -> "--table=sales." + name)
          .toList();

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"9.5", "10", "13", "18"})
  void tablesComeBackAreReplacedAndAreCopied(String release) {
    Path archive = Fixtures.archive("rich-" + release + ".dump");
    Database db = Live.empty().load("globals");
    Live.restore(archive, db, "--with-dependents", WITH_VIEWS).succeeded();
    assertEquals("2", db.value("SELECT count(*) FROM pg_constraint WHERE contype = 'f'"));
    assertEquals("0", db.value("SELECT count(*) FROM sales.orders WHERE note = 'touched'"));
    String before = db.snapshot();
    Live.restore(archive, db, "--with-dependents", "--clean", WITH_VIEWS).succeeded();
    Live.restore(archive, db, "--rename-table=sales.orders=old").succeeded();
    assertEquals("40|41", db.value("SELECT count(*), nextval('sales.old_id_seq') FROM sales.old"));
    db.execute("DROP TABLE sales.old");
    assertSameDump(before, db.snapshot());
  }

  @Test
  void aPartitionWhoseDefinitionAttachesItIsLoadedFirst() {
    Path archive = Fixtures.archive("rich-13.dump");
    Database db = Live.empty().load("globals");
    Live.restore(archive, db, "--with-dependents", "-t", "visits").succeeded();
    String before = db.snapshot();
    Live.restore(archive, db, "--with-dependents", "-c", "-t", "visits_2025").succeeded();
    Live.restore(archive, db, "--rename-table=visits_2025=old").succeeded();
    db.execute("DROP TABLE sales.old");
    assertSameDump(before, db.snapshot());
  }

  @Test
  void quotedIdentifiersAndOldStyleStringsMakeNoDifference(@TempDir Path folder) {
    Database db = Live.copy();
    Path archive = folder.resolve("quoted.dump");
    db.pgDump("-Fc", "--quote-all-identifiers", "--load-via-partition-root", "-f", archive)
        .env("PGOPTIONS", "-c standard_conforming_strings=off")
        .run()
        .succeeded();
    for (String table : List.of("app.invoices", "app.events_2", Live.ODD)) {
      Live.restore(archive, db, "--with-dependents", "-c", "-t", table).succeeded();
      Live.restore(archive, db, "--rename-table=" + table + "=public.old").succeeded();
      db.execute("DROP TABLE old");
    }
    assertSameDump(Live.AS_DUMPED, db.snapshot());
  }

  /** The table's domain calls a function, whose body calls another. */
  @ParameterizedTest
  @ValueSource(strings = {"--quote-all-identifiers", "--disable-dollar-quoting"})
  void functionsThatOnlyABodyNamesComeAlongHoweverItIsQuoted(String style) {
    Database db = Live.empty();
    Live.restore(Live.dump(style), db, "--with-dependents", "-t", "app.invoices").succeeded();
    assertEquals("500|0", db.value("SELECT count(*), app.floor_amount() FROM app.invoices"));
  }

  @Test
  void rowsThatStayBehindInPartitionsOrChildrenAreMentioned(@TempDir Path folder) {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE TABLE visits (id integer) PARTITION BY LIST (id);
                CREATE TABLE visits_1 PARTITION OF visits DEFAULT;
                CREATE TABLE log (id integer);
                CREATE TABLE log_1 () INHERITS (log)
                """);
    Path archive = db.dump(folder.resolve("a.dump"), "-t", "visits", "-t", "log*");
    Live.assertSays(
        Live.restore(archive, db, "--rename-table=visits=v", "--rename-table=log=l")
            .succeeded()
            .err(),
        "the archive has no partitions of public.visits",
        "skipped table public.log_1: it inherits from table public.log");
  }

  /** In SJIS the second byte of this table's name is a backslash. */
  @ParameterizedTest
  @CsvSource({"LATIN1, größe", "SJIS, 表"})
  void namesInAnotherEncodingMeetLiveOnesThatItCannotHold(
      String encoding, String table, @TempDir Path folder) {
    Database db = Live.empty();
    db.execute(
        "CREATE TABLE %s (id serial PRIMARY KEY); INSERT INTO %1$s VALUES (DEFAULT)"
            .formatted(table));
    Path archive = db.dump(folder.resolve("a.dump"), "-E", encoding);
    db.execute("CREATE TABLE 한국 (); INSERT INTO " + table + " VALUES (DEFAULT)");
    Live.restore(archive, db, "--with-dependents", "-c", "-t", table).succeeded();
    Live.restore(archive, db, "--rename-table=" + table + "=" + table + "2").succeeded();
    assertEquals(
        "1|3|2",
        db.value(
            "SELECT count(*), nextval('%s_id_seq'), nextval('%1$s2_id_seq') FROM %1$s"
                .formatted(table)));
  }

  @Test
  @Tag("slow")
  void everyTableOfTheRichArchiveRestoresAloneAndAsACopy() {
    Path archive = Fixtures.archive("rich-18.dump");
    Database all = Live.empty().load("globals");
    Live.restore(archive, all, "--no-subscriptions", "--no-publications").succeeded();
    String before = all.snapshot();
    List<String> tables =
        all.query(
            """
            SELECT format('%I.%I', nspname, relname) FROM pg_class c
            JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind IN ('r', 'p') AND c.oid >= 16384 AND relname <> 'trucks'
            """);
    assertTrue(tables.size() > 20);
    for (String table : tables) {
      String count = "SELECT count(*) FROM ";
      Database alone = Live.empty();
      Live.restore(archive, alone, "--with-dependents", "-t", table).succeeded();
      Live.restore(archive, all, "--rename-table=" + table + "=public.old").succeeded();
      assertEquals(all.value(count + "old"), alone.value(count + table), table);
      all.execute("DROP TABLE old");
    }
    assertSameDump(before, all.snapshot());
  }
}
