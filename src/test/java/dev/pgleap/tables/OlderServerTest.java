package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class OlderServerTest {
  @Test
  void postgres13TakesAPlainArchiveOf18AndForeseesWhatItCannot(@TempDir Path folder) {
    Database source = Live.empty().load("small").execute("ANALYZE");
    Path plain = source.dump(folder.resolve("plain.dump"), "--statistics");
    source.execute("CREATE TABLE newer (a integer UNIQUE NULLS NOT DISTINCT)");
    Path newer = source.dump(folder.resolve("newer.dump"));
    try (Server old = Server.builder().version("13").start()) {
      Database db = old.newDatabase();
      assertSays(Live.restore(plain, db, "--dry-run").succeeded().out(), "PostgreSQL 13, is older");
      assertSays(
          Live.restore(newer, db, "--dry-run").exited(1).out(),
          "uses NULLS NOT DISTINCT, which needs PostgreSQL 15");
      assertSays(Live.restore(plain, db).succeeded().err(), "8 entries of planner statistics");
      assertEquals("200", db.value("SELECT count(*) FROM orders"));
      String before = db.snapshot();
      Live.restore(plain, db, "--with-dependents", "-c", "-t", "orders").succeeded();
      assertSameDump(before, db.snapshot());
    }
  }

  @Test
  void newerSyntaxIsToldFromWhatOnlyLooksLikeIt(@TempDir Path folder) {
    Path archive =
        Live.empty()
            .execute(
                """
                CREATE TABLE mixed (a integer, b integer GENERATED ALWAYS AS (a) STORED,
                  c integer GENERATED ALWAYS AS (a) VIRTUAL);
                CREATE STATISTICS plain (ndistinct) ON a, b FROM mixed;
                CREATE STATISTICS computed ON (a + b) FROM mixed;
                CREATE UNLOGGED TABLE scratch (id serial);
                CREATE TABLE parent (a integer);
                CREATE TABLE child (CONSTRAINT filled NOT NULL a) INHERITS (parent);
                CREATE VIEW invoked WITH (security_invoker) AS SELECT 1;
                CREATE TABLE built_in (id uuid DEFAULT uuidv7());
                CREATE FUNCTION public.uuidv7() RETURNS uuid LANGUAGE sql AS 'SELECT NULL::uuid';
                CREATE TABLE home_made (id uuid DEFAULT public.uuidv7())
                """)
            .dump(folder.resolve("a.dump"), "--quote-all-identifiers");
    try (Server old = Server.builder().version("13").start()) {
      String report = Live.restore(archive, old.newDatabase(), "--dry-run").exited(1).out();
      assertEquals(
          List.of(
              "sequence public.scratch_id_seq uses UNLOGGED SEQUENCE, which needs PostgreSQL 15",
              "statistics public.computed uses statistics on an expression, which needs PostgreSQL 14",
              "table public.built_in uses uuidv7, which needs PostgreSQL 18",
              "table public.child uses NOT NULL as a table constraint, which needs PostgreSQL 18",
              "table public.mixed uses a virtual generated column, which needs PostgreSQL 18",
              "view public.invoked uses security_invoker, which needs PostgreSQL 15"),
          report
              .lines()
              .filter(line -> line.contains(" uses "))
              .map(String::strip)
              .sorted()
              .toList());
    }
  }

  @ParameterizedTest
  @CsvSource({"10, --quote-all-identifiers", "13, --quote-all-identifiers", "13, --no-sync"})
  void anOlderPgDumpsPartitionsAreFoundHoweverItQuotes(
      String release, String style, @TempDir Path folder) {
    // Unlike 18, these releases do not quote this name unasked.
    String partitioned =
        """
        CREATE TABLE system_user (id integer) PARTITION BY LIST (id);
        CREATE TABLE part PARTITION OF system_user FOR VALUES IN (7);
        INSERT INTO part VALUES (7)
        """;
    try (Server old = Server.builder().version(release).set("timezone", "GMT").start()) {
      Database source = old.database("postgres");
      source.psql("-c", partitioned).run().succeeded();
      Path archive = source.dump(folder.resolve("a.dump"), style);
      assertEquals(
          "7\n",
          Pgleap.run("extract", "--format=copy", "-t", "system_user", archive).succeeded().out());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"10", "13"})
  void anOlderServerHasItsOwnTablesReplacedAndCopied(String release) {
    Path archive = Fixtures.archive("rich-" + release + ".dump");
    try (Server old = Server.builder().version(release).set("timezone", "GMT").start()) {
      // The build of 10 has no time zone files, without which it refuses JDBC connections.
      Database db = old.database("postgres");
      List<String> tables =
          List.of("--with-dependents", "-tcustomers", "-tsales.orders", "-tvisits");
      Live.restore(archive, db, tables, "--create-roles").succeeded();
      String before = db.snapshot();
      Live.restore(archive, db, tables, "--clean").succeeded();
      Live.restore(archive, db, "--rename-table=sales.orders=old").succeeded();
      db.psql("-c", "DROP TABLE sales.old").run().succeeded();
      assertSameDump(before, db.snapshot());
      db.psql("-c", "CREATE INDEX newer ON sales.orders (total)").run().succeeded();
      assertSays(Live.restore(archive, db, tables, "-c").exited(1).err(), "index sales.newer");
    }
  }
}
