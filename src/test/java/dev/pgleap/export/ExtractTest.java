package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.RowReader;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code extract} writes, judged by what the server itself writes. */
class ExtractTest {
  private static final Path FOLDER = Scratch.folder();
  private static final String TABLES =
      """
      CREATE TABLE texts (id int, "a, ""b""\\" text, "Größe
      (cm)" text, doubled int GENERATED ALWAYS AS (id * 2) STORED);
      INSERT INTO texts VALUES (1, NULL, ''), (2, '\\N', '\\.'), (3, 'a,b', 'say "hi"'),
          (4, E'one\\ntwo', E'cr\\r'), (5, E'\\t\\b\\f\\013\\001', ' padded '), (6, '台北 🎉', 'C:\\new');
      SELECT setseed(0.5);
      INSERT INTO texts SELECT n, string_agg(substr(E'ab\\\\.N",\\n\\r\\té ', 1 + floor(random() * 12)::int, 1), ''),
          repeat('x', n % 19)
      FROM generate_series(7, 9000) n, generate_series(0, n % 30) GROUP BY n;
      CREATE TABLE wide AS SELECT repeat('é', 65536) AS plain, repeat('x', 65536) || ',' AS late,
          repeat(E'"🎉\\\\', 70000) AS quotes, to_json(repeat(E'🎉\\n', 90000)) AS document;
      CREATE TABLE single (v text);
      INSERT INTO single VALUES ('\\.'), (''), (NULL), ('\\.x');
      CREATE TABLE no_columns ();
      INSERT INTO no_columns SELECT FROM generate_series(1, 2);
      CREATE TABLE no_rows (a int, b text);

      CREATE SCHEMA "Odd One";
      CREATE TABLE "Odd One".single AS SELECT 'other' AS v;
      CREATE DOMAIN "Odd One".amount AS numeric(30, 10) CHECK (VALUE > -5);
      CREATE DOMAIN price AS "Odd One".amount;
      CREATE TABLE typed (small smallint DEFAULT 1 NOT NULL, big bigint, exact numeric, f float8,
          yes boolean, j json, jb jsonb, p price, digits text DEFAULT 'a, (b', list int[] DEFAULT ARRAY[1, 2],
          floats float8[], CONSTRAINT positive CHECK (small > 0));
      INSERT INTO typed VALUES
          (1, 9223372036854775807, 0.100000000000000000000000000001, 1e300, true, E'{"a":\\n 1.50}',
           '["x\\ny"]', -1.5, '007', '{1,2}', '{1}'),
          (2, NULL, 'NaN', '-Infinity', false, 'null', NULL, NULL, '', NULL, NULL);
      CREATE TABLE heir (own boolean) INHERITS (typed);
      INSERT INTO heir (big, yes, own, digits, list) VALUES (5, true, false, NULL, NULL);
      CREATE TYPE pair AS (n int, flag boolean);
      CREATE TABLE of_type OF pair (n NOT NULL);
      INSERT INTO of_type VALUES (1, true);

      CREATE TABLE events (id int, region text, note text) PARTITION BY LIST (region);
      CREATE TABLE events_a (note text, gone int, region text, id int);
      ALTER TABLE events_a DROP gone;
      ALTER TABLE events ATTACH PARTITION events_a FOR VALUES IN ('a');
      CREATE TABLE events_b PARTITION OF events FOR VALUES IN ('b') PARTITION BY HASH (id);
      CREATE TABLE events_b0 PARTITION OF events_b FOR VALUES WITH (MODULUS 1, REMAINDER 0);
      INSERT INTO events VALUES (1, 'a', 'first, "A"'), (2, 'a', NULL), (3, 'b', 'third');
      CREATE TABLE childless (id int, note text) PARTITION BY RANGE (id);

      CREATE TABLE formulas ("=head" text, n numeric);
      INSERT INTO formulas VALUES ('=1+1', -2.5), ('+49 30', '-Infinity'), ('-5', 1),
          ('@SUM(A1,B1)', 2), (E'\\t=1', 3), ('a=b', 4);
      CREATE VIEW a_view AS SELECT 1 AS one;
      CREATE MATERIALIZED VIEW stored_view AS SELECT 1 AS one;
      CREATE SEQUENCE counter;
      """;

  private static Database database;
  private static Path dump;

  @BeforeAll
  static void dump() {
    database = Server.shared().newDatabase().execute(TABLES);
    dump = database.dumpPiped(FOLDER.resolve("all.dump"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "texts",
        "wide",
        "public.single",
        "\"Odd One\".single",
        "no_columns",
        "no_rows",
        "typed",
        "heir"
      })
  void csvAndCopyTextEqualTheServers(String table) {
    assertThat(extract(table).succeeded().out())
        .isEqualTo(copy(database, table + " TO STDOUT (FORMAT csv, HEADER)"));
    assertThat(extract(table, "--format=copy").succeeded().out())
        .isEqualTo(copy(database, table + " TO STDOUT"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Fc", "-Ft", "--load-via-partition-root", "--quote-all-identifiers"})
  void partitionsAreMergedByColumnName(String option) throws IOException {
    byte[] archive =
        Files.readAllBytes(database.dump(FOLDER.resolve(option), option, "-t", "events*"));
    assertThat(Pgleap.runWith(Map.of(), archive, "extract", "-t", "events").succeeded().out())
        .isEqualTo(copy(database, "(TABLE events ORDER BY id) TO STDOUT (FORMAT csv, HEADER)"));
  }

  @Test
  void aPartitionedTableWithoutPartitionsHasItsHeader() {
    assertThat(extract("childless").succeeded().out()).isEqualTo("id,note\n");
  }

  @Test
  void warnsOfAPartitionWhoseRowsWereLeftOut() {
    Path partial = database.dump(FOLDER.resolve("partial"), "--exclude-table-data=events_a");
    Result result = Pgleap.run("extract", partial, "-t", "events").succeeded();
    assertThat(result.out()).isEqualTo("id,region,note\n3,b,third\n");
    assertThat(result.err()).contains("no rows of partition public.events_a");
  }

  @Test
  void warnsOfRowsThatAQueryOnTheTableWouldShow() {
    Path alone = database.dump(FOLDER.resolve("alone"), "-t", "events");
    assertThat(Pgleap.run("extract", alone, "-t", "events").succeeded().err())
        .contains("no partitions of public.events", "--table-and-children");
    assertThat(extract("events").succeeded().err()).isEmpty();
    Path family =
        Server.shared()
            .newDatabase()
            .execute("CREATE TABLE log (id integer); CREATE TABLE log_1 () INHERITS (log)")
            .dump(FOLDER.resolve("family"));
    assertThat(Pgleap.run("extract", family, "-t", "log").succeeded().err())
        .contains("inherit from public.log are left out", "public.log_1");
  }

  @Test
  void jsonLinesAreTypedWithoutLoss() {
    Path quoted = database.dump(FOLDER.resolve("quoted"), "--quote-all-identifiers");
    for (Path archive : List.of(dump, quoted)) {
      assertThat(Pgleap.run("extract", archive, "-t", "typed", "--format=jsonl").succeeded().out())
          .isEqualTo(
              """
              {"small":1,"big":9223372036854775807,"exact":0.100000000000000000000000000001,\
              "f":1e+300,"yes":true,"j":{"a":  1.50},"jb":["x\\ny"],"p":-1.5000000000,\
              "digits":"007","list":"{1,2}","floats":"{1}"}
              {"small":2,"big":null,"exact":"NaN","f":"-Infinity","yes":false,"j":null,"jb":null,\
              "p":null,"digits":"","list":null,"floats":null}
              """);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"texts", "wide", "heir", "of_type", "events", "no_columns"})
  void jsonLinesMeanWhatTheServersJsonMeans(String table) {
    String lines = extract(table, "--format=jsonl").succeeded().out();
    String ours = "SELECT line::jsonb FROM string_to_table($lines$%s$lines$, E'\\n') line";
    String theirs = "SELECT to_jsonb(t) - 'doubled' FROM " + table + " t";
    assertThat(database.query(ours.formatted(lines.stripTrailing())))
        .isEqualTo(database.query(theirs));
  }

  @Test
  void aDataOnlyArchiveGivesStringsAndSaysSo() {
    Path dataOnly = database.dump(FOLDER.resolve("data-only"), "-a", "-t", "of_type");
    Result result = Pgleap.run("extract", dataOnly, "-t", "of_type", "--format=jsonl").succeeded();
    assertThat(result.out()).isEqualTo("{\"n\":\"1\",\"flag\":\"t\"}\n");
    assertThat(result.err()).contains("all values are written as strings");
  }

  @Test
  void spreadsheetCellsStayTextAndNumbersStayNumbers() {
    assertThat(extract("formulas", "--spreadsheet").succeeded().out())
        .isEqualTo(
            "'=head,n\n'=1+1,-2.5\n'+49 30,'-Infinity\n'-5,1\n\"'@SUM(A1,B1)\",2\n'\t=1,3\na=b,4\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "single | it could be \"Odd One\".single or public.single",
        "txets | the nearest names are public.texts",
        "a_view | public.a_view is a view",
        "stored_view | is a materialized view",
        "counter | is a sequence"
      })
  void saysWhyANameHasNoRows(String table, String reason) {
    Result result = extract(table).exited(1);
    assertThat(result.err()).contains(reason);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void saysWhyAnArchiveHasNoRowsToExtract() {
    Path schemaOnly = database.dump(FOLDER.resolve("schema-only"), "-s");
    assertThat(Pgleap.run("extract", schemaOnly, "-t", "texts").exited(1).err())
        .contains("schema-only");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--inserts", "--column-inserts", "--rows-per-insert=7"})
  void insertStatementsGiveTheSameRows(String option) {
    Path inserts = database.dump(FOLDER.resolve(option), option);
    for (String table :
        List.of("texts", "wide", "no_columns", "no_rows", "typed", "heir", "events")) {
      assertThat(Pgleap.run("extract", inserts, "-t", table).succeeded().out())
          .isEqualTo(extract(table).succeeded().out());
    }
  }

  @Test
  void insertStatementsWithoutADefinitionNameOrNumberTheirColumns() {
    Path named = database.dump(FOLDER.resolve("named"), "-a", "-tof_type", "--column-inserts");
    assertThat(Pgleap.run("extract", named, "-t", "of_type").succeeded().out())
        .isEqualTo("n,flag\n1,t\n");
    Path unnamed = database.dump(FOLDER.resolve("unnamed"), "-a", "-tof_type", "--inserts");
    assertThat(Pgleap.run("extract", unnamed, "-t", "of_type").succeeded().out())
        .isEqualTo("column1,column2\n1,t\n");
  }

  @Test
  void insertStatementsOfAChildWhoseParentGainedAColumnAreReadByNameOrWithAWarning() {
    Database family =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE parent (a text);
                CREATE TABLE child (b text) INHERITS (parent);
                ALTER TABLE parent ADD c text;
                INSERT INTO child (a, b, c) VALUES ('a', 'b', 'c');
                """);
    Path named = family.dump(FOLDER.resolve("family-named"), "--column-inserts");
    Result result = Pgleap.run("extract", named, "-t", "child").succeeded();
    assertThat(result.out() + result.err()).isEqualTo("a,c,b\na,c,b\n");
    Path unnamed = family.dump(FOLDER.resolve("family-unnamed"), "--inserts");
    assertThat(Pgleap.run("extract", unnamed, "-t", "child").succeeded().err())
        .contains("name no columns");
  }

  @Test
  void aCopyWithoutAColumnListHasTheColumnsOfTheDefinition() throws IOException {
    Path file = database.dump(FOLDER.resolve("unlisted"), "-tof_type", "-tformulas");
    String list = "formulas (\"=head\", n) FROM";
    String archive = Files.readString(file, ISO_8859_1);
    assertThat(archive).contains(list);
    String blanked = "formulas" + " ".repeat(list.length() - 12) + "FROM";
    Files.writeString(file, archive.replace(list, blanked), ISO_8859_1);
    assertThat(Pgleap.run("extract", file, "-t", "formulas").succeeded().out())
        .isEqualTo(extract("formulas").out());
  }

  @ParameterizedTest
  @CsvSource({"WIN1252, Größe €", "EUC_JP, 日本語", "SJIS, 表ソ能ｱ"})
  void otherEncodingsBecomeUtf8(String encoding, String text) {
    Database source =
        database.execute(
            "CREATE TABLE in_%s AS SELECT repeat('%s\\', n) AS \"%<s\" FROM generate_series(1, 200) n"
                .formatted(encoding, text));
    String table = "in_" + encoding.toLowerCase(Locale.ROOT);
    Path archive = source.dump(FOLDER.resolve(encoding), "-E", encoding, "-t", table);
    assertThat(Pgleap.run("extract", archive, "-t", table).succeeded().out())
        .isEqualTo(copy(source, table + " TO STDOUT (FORMAT csv, HEADER)"));
  }

  @Test
  void bytesOfNoEncodingAreRefusedAsCsvAndKeptAsCopyText() {
    Database source = Server.shared().newDatabase("ENCODING 'SQL_ASCII' LOCALE 'C'");
    source.execute("CREATE TABLE t AS VALUES ('fine'), (E'caf\\351')");
    Path archive = source.dump(FOLDER.resolve("sql-ascii"), "-E", "SQL_ASCII");
    assertThat(Pgleap.run("extract", archive, "-t", "t").exited(1).err())
        .contains("row 2 of public.t has bytes that cannot be converted from SQL_ASCII");
    assertThat(Pgleap.run("extract", archive, "-t", "t", "--format=copy").succeeded().raw())
        .isEqualTo("fine\ncaf\u00e9\n");
  }

  @Test
  void theLibraryStreamsValuesByNameAndPosition() throws IOException {
    try (Archive archive = Archive.open(dump);
        RowReader rows = archive.rows("events")) {
      assertThat(rows.columns()).containsExactly("id", "region", "note");
      assertThat(rows.next()).isTrue();
      assertThat(List.of(rows.get(0), rows.get("note"))).containsExactly("1", "first, \"A\"");
      assertThat(rows.next()).isTrue();
      assertThat(rows.get("note")).isNull();
      assertThat(List.of(rows.next(), rows.next(), rows.next()))
          .containsExactly(true, false, false);
    }
  }

  @Test
  void aClosedReaderDoesNotGoOnWithTheNextPartition() throws IOException {
    try (Archive archive = Archive.open(dump)) {
      RowReader rows = archive.rows("events");
      assertThat(rows.next()).isTrue();
      rows.close();
      assertThatThrownBy(rows::next).hasMessageContaining("is closed");
    }
  }

  @Test
  void aReaderThatFailedNeverReportsASoundEnd() throws IOException {
    byte[] bytes = Files.readAllBytes(Fixtures.archive("small-none-file.dump"));
    Path cut = Files.write(FOLDER.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 1000));
    try (Archive archive = Archive.open(cut);
        RowReader rows = archive.rows("tags")) {
      assertThatThrownBy(rows::next).isInstanceOf(CorruptArchiveException.class);
      assertThatThrownBy(rows::next).hasMessageContaining("has failed");
    }
  }

  private static Result extract(String table, Object... options) {
    return Pgleap.run("extract", dump, "-t", table, List.of(options));
  }

  private static String copy(Database from, String what) {
    return from.psql("-c", "COPY " + what).env("PGCLIENTENCODING", "UTF8").run().succeeded().out();
  }
}
