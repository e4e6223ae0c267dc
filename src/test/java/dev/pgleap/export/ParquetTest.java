package dev.pgleap.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.ExtractedFiles;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet files, judged by what DuckDB reads from them and the server has. */
class ParquetTest {
  private static final Path FOLDER = Scratch.folder();
  private static final ExtractOptions PARQUET =
      ExtractOptions.builder().format(ExtractFormat.PARQUET).build();

  private static Database database;
  private static Path dump;
  private static Connection duckdb;

  @BeforeAll
  static void dump() throws SQLException {
    database = Server.shared().newDatabase().load("values");
    dump = database.dump(FOLDER.resolve("values.dump"));
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    offline.setProperty("autoload_known_extensions", "false");
    duckdb = DriverManager.getConnection("jdbc:duckdb:", offline);
  }

  @AfterAll
  static void close() throws SQLException {
    duckdb.close();
  }

  @Test
  void duckDbReadsEveryTableOfTheRichDatabase() throws Exception {
    Database rich = Server.shared().newDatabase().load("rich");
    ExtractedFiles written = extractAll(rich.dump(FOLDER.resolve("rich.dump")), "rich");
    assertThat(written.files().size())
        .hasToString(
            rich.value(
                """
                SELECT count(*) FROM pg_class c
                WHERE relkind IN ('r', 'p') AND NOT relispartition AND oid >= 16384
                  AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0)
                """));
    for (ExtractedFiles.TableFile file : written.files()) {
      assertSameRows(rich, file.table(), file.path());
    }
  }

  @ParameterizedTest
  @CsvSource({"-Fc, hex", "--quote-all-identifiers, escape", "--rows-per-insert=50, hex"})
  void duckDbReadsEveryKindOfValue(String option, String bytea) throws Exception {
    database.execute("ALTER DATABASE %s SET bytea_output = %s".formatted(database.name(), bytea));
    ExtractedFiles written = extractAll(database.dump(FOLDER.resolve(option), option), bytea);
    assertThat(written.files()).hasSize(5);
    for (ExtractedFiles.TableFile file : written.files()) {
      assertSameRows(database, file.table(), file.path());
      assertThat(file.columnsMadeText())
          .isEqualTo(
              file.table().equals("public.misfits")
                  ? List.of("nan", "bounds", "square", "far")
                  : List.of());
    }
  }

  @Test
  void columnsGetTheirTypes() throws SQLException {
    assertThat(typesOf(extract("scalars")))
        .isEqualTo(
            "yes BOOLEAN, small SMALLINT, whole INTEGER, big BIGINT, id BIGINT, single FLOAT,"
                + " twice DOUBLE, cents DECIMAL(9,2), money DECIMAL(18,4), wide DECIMAL(38,10),"
                + " hundreds DECIMAL(5,0), tiny DECIMAL(5,5), too_wide VARCHAR, free VARCHAR,"
                + " price DECIMAL(12,2), born DATE, clock TIME, local TIMESTAMP,"
                + " instant TIMESTAMP WITH TIME ZONE, key UUID, doc JSON, docb JSON, bytes BLOB,"
                + " mood VARCHAR, zip VARCHAR, span VARCHAR, zoned VARCHAR, address VARCHAR");
    assertThat(typesOf(extract("lists")))
        .isEqualTo(
            "numbers INTEGER[], words VARCHAR[], prices DECIMAL(12,2)[], moods VARCHAR[],"
                + " bytes BLOB[], instants TIMESTAMP WITH TIME ZONE[], keys UUID[],"
                + " points VARCHAR[], boxes VARCHAR, series BIGINT[]");
  }

  @Test
  void aValueThatDoesNotFitStopsWithItsRowAndTheWayOut() throws SQLException {
    Path file = FOLDER.resolve("misfits.parquet");
    List<Object> arguments = new ArrayList<>(List.of("extract", dump, "-tmisfits", "-o", file));
    int row = 2;
    for (String column : List.of("nan", "bounds", "square", "far")) {
      assertThat(Pgleap.run(arguments.toArray()).exited(1).err())
          .contains("row " + row++ + " of public.misfits", "--text-column=" + column);
      assertThat(file).doesNotExist();
      arguments.add("--text-column=" + column);
    }
    Pgleap.run(arguments.toArray()).succeeded();
    assertSameRows(database, "misfits", file);
    arguments.add("--text-column=typo");
    assertThat(Pgleap.run(arguments.toArray()).exited(1).err()).contains("no column \"typo\"");
  }

  @Test
  void allGoesBackForSuchAColumnEvenInAPipeAndNamesIt() throws Exception {
    Path folder = FOLDER.resolve("piped");
    Object[] arguments = {"extract", "--all", "--format=parquet", "-j2", "-o", folder};
    Result result = Pgleap.runWith(Map.of(), Files.readAllBytes(dump), arguments).succeeded();
    assertThat(result.err())
        .contains("NaN in column \"nan\"", "written as text", "skipping public.no_columns");
    assertThat(typesOf(folder.resolve("public.misfits.parquet")))
        .isEqualTo("id INTEGER, nan VARCHAR, bounds VARCHAR, square VARCHAR, far VARCHAR");
    assertSameRows(database, "scalars", folder.resolve("public.scalars.parquet"));
  }

  @Test
  void aTableWithoutColumnsIsRefused() {
    assertThat(Pgleap.run("extract", dump, "-tno_columns", "--format=parquet").exited(1).err())
        .contains("no stored columns");
  }

  @Test
  @Tag("slow")
  void longWideAndManyRowsFitASmallHeap() throws Exception {
    Database big = Server.shared().newDatabase();
    big.execute(
        """
        CREATE TABLE long AS SELECT n, repeat(md5(n::text), 30000) AS v FROM generate_series(1, 300) n;
        CREATE TABLE huge AS SELECT string_agg(md5(m::text || n), '') AS v
            FROM generate_series(1, 3) n, generate_series(1, 700000) m GROUP BY n;
        CREATE TABLE many AS SELECT n, md5(n::text) AS a, md5(n || 'x')::uuid AS b
            FROM generate_series(1, 2500000) n;
        """);
    big.execute(
        big.value(
            """
            SELECT format('CREATE TABLE wide AS SELECT %s FROM generate_series(1, 20000) n',
                string_agg(format('hashint4(n * 2000 + %s) AS c%1$s', c), ', '))
            FROM generate_series(1, 1500) c
            """));
    Path archive = big.dump(FOLDER.resolve("big.dump"), "-Zzstd:1");
    Path folder = FOLDER.resolve("big");
    Pgleap.command("extract", archive, "--all", "--format=parquet", "-j4", "-o", folder)
        .env("JAVA_OPTS", "-Xmx256m")
        .run()
        .succeeded();
    for (String query :
        List.of(
            "SELECT max(md5(v)) || count(*) FROM long",
            "SELECT max(md5(v)) || count(*) FROM huge",
            "SELECT max(a) || sum(n) FROM many",
            "SELECT sum(c1500) FROM wide")) {
      assertThat(duck(query.replaceFirst("FROM (\\w+)", "FROM '" + folder + "/public.$1.parquet'")))
          .isEqualTo(big.query(query));
    }
  }

  private static ExtractedFiles extractAll(Path archive, String folder) throws IOException {
    try (Archive open = Archive.open(archive)) {
      RestoreOptions everything = RestoreOptions.builder().jobs(2).build();
      return open.extractAll(FOLDER.resolve(folder), PARQUET, everything);
    }
  }

  private static Path extract(String table) {
    Path file = FOLDER.resolve(table + ".parquet");
    assertThat(Pgleap.run("extract", dump, "-t", table, "-o", file).succeeded().err()).isEmpty();
    return file;
  }

  private static String typesOf(Path file) throws SQLException {
    String query = "SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM '%s')";
    return String.join(", ", duck(query.formatted(file)));
  }

  /** The server reads DuckDB's text of each value back as the column's type, and compares. */
  private static void assertSameRows(Database server, String table, Path file) throws SQLException {
    List<String> ours = new ArrayList<>();
    List<String> theirs = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    List<String> types = duck("SELECT column_type FROM (DESCRIBE FROM '%s')".formatted(file));
    List<String> columns =
        server.query(
            """
            SELECT quote_ident(attname) || '::' || format_type(atttypid, atttypmod) FROM pg_attribute
            WHERE attrelid = $$%s$$::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
            ORDER BY attnum
            """
                .formatted(table));
    assertThat(types).hasSameSizeAs(columns);
    for (int index = 0; index < columns.size(); index++) {
      String[] nameAndType = columns.get(index).split("::", 2);
      String name = nameAndType[0];
      texts.add(asText(name.startsWith("\"") ? name : '"' + name + '"', types.get(index)));
      ours.add("(value ->> %s)::%s::text".formatted(index, nameAndType[1]));
      theirs.add(name + "::text");
    }
    String rows =
        duck("SELECT coalesce(to_json(list([%s])), '[]') FROM '%s'"
                .formatted(String.join(", ", texts), file))
            .get(0);
    boolean partitioned =
        server
            .value("SELECT relkind FROM pg_class WHERE oid = $$" + table + "$$::regclass")
            .equals("p");
    assertThat(
            server.query(
                "SELECT ROW(%s)::text FROM json_array_elements($rows$%s$rows$) ORDER BY 1"
                    .formatted(String.join(", ", ours), rows)))
        .as(table)
        .isEqualTo(
            server.query(
                "SELECT ROW(%s)::text FROM %s %s ORDER BY 1"
                    .formatted(String.join(", ", theirs), partitioned ? "" : "ONLY", table)));
  }

  /** DuckDB's expression for a value in a spelling that PostgreSQL takes. */
  private static String asText(String value, String type) {
    if (type.endsWith("[]")) {
      String element = asText("e", type.substring(0, type.length() - 2));
      String quoted = "'\"' || regexp_replace(%s, '[\"\\\\]', '\\\\\\0', 'g') || '\"'";
      return "'{' || array_to_string(list_transform(%s, lambda e: coalesce(%s, 'NULL')), ',') || '}'"
          .formatted(value, quoted.formatted(element));
    }
    if (type.equals("DATE") || type.startsWith("TIMESTAMP")) {
      return "regexp_replace(%s::VARCHAR, ' \\(BC\\)(.*)', '\\1 BC')".formatted(value);
    }
    return type.equals("BLOB") ? "'\\x' || hex(" + value + ")" : value + "::VARCHAR";
  }

  private static List<String> duck(String query) throws SQLException {
    try (Statement statement = duckdb.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }
}
