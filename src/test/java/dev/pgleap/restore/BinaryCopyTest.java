package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What binary COPY leaves to text, and that the outcome is that of text. */
class BinaryCopyTest {
  private final Server server = Server.shared();

  @TempDir Path folder;

  /** A text column can hold any spelling, for a target whose column has another type. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          integer     | 7                      | 0x10;+5; 5;1_000;2147483648;1.0;
          real        | 1.5                    | 1e39;1e-46;.5;inf;1E5
          numeric     | 1.5                    | 1e3;.5;nan;-NaN
          boolean     | t                      | true;yes;T;2
          date        | 2024-01-31             | 2023-02-29;0000-01-01;01/02/03;epoch;5874898-01-01
          timestamp   | 2024-01-31 01:02:03    | 2024-01-31 24:00:00;2024-01-31 01:02:03+05;2024-01-31 01:02:03.1234567
          timestamptz | 2024-01-31 01:02:03+00 | 2024-01-31 01:02:03;2024-01-31 01:02:03+16;294276-12-31 23:59:59-01
          interval    | 1 day                  | -1 days 02:00:00;P1D;1:2;1 day 1 day;2 weeks
          bytea       | \\x00                  | abc;\\x0;\\xAB
          name        | a                      | nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn
          int[]       | {1}                    | { 1 , null };{{1},{2,3}};[1:3]={1};{{}};{1
          jsonb       | 1                      | {
          varchar(2)  | ab                     | abc;ab  ;
          """)
  void otherSpellingsGetTheVerdictOfText(String type, String usual, String others) {
    Database source = server.newDatabase();
    Database target = server.newDatabase();
    target.execute("ALTER DATABASE %s SET IntervalStyle = sql_standard".formatted(target.name()));
    StringBuilder tables = new StringBuilder();
    StringBuilder contents = new StringBuilder("SELECT NULL, NULL");
    int count = 0;
    for (String value : others.split(";", -1)) {
      String table = "t" + count++;
      source.execute(
          "CREATE TABLE %s AS VALUES (1, '%s'), (2, '%s'), (3, '%2$s')"
              .formatted(table, usual, value));
      tables.append(
          "DROP TABLE IF EXISTS %s; CREATE TABLE %1$s (column1 int, column2 %s);"
              .formatted(table, type));
      contents.append(" UNION ALL SELECT '%s', t::text FROM %1$s t".formatted(table));
    }
    Path archive = source.dump(folder.resolve("a"), "-a");
    List<Object> outcomes = new ArrayList<>();
    for (String format : List.of("text", "binary")) {
      target.execute(tables.toString());
      Result result = Pgleap.run("--copy-format", format, "-d", target.conninfo(), archive);
      List<String> verdicts =
          result
              .err()
              .lines()
              .map(line -> line.replaceFirst("(line \\d+, column \\w+).*", "$1"))
              .toList();
      outcomes.add(List.of(result.exitCode(), verdicts, target.query(contents.toString())));
    }
    assertThat(outcomes.get(1)).isEqualTo(outcomes.get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j4", "--resume", "-1"})
  void stretchesOfTextLoseNoRowFromAPipe(String option) throws IOException {
    Database source = mixedTable();
    Database target = server.newDatabase();
    byte[] archive = Files.readAllBytes(source.dumpPiped(folder.resolve("a"), "-Z1"));
    assertThat(
            Pgleap.runWith(Map.of(), archive, "-v", option, "-d", target.conninfo())
                .succeeded()
                .err())
        .contains("\"public.mixed\" went in binary; stretches sent as text");
    String digest = "SELECT count(*), sum(hashtext(m::text)) FROM mixed m";
    assertThat(target.value(digest)).isEqualTo(source.value(digest));
  }

  @Test
  void anErrorNamesItsRowInTheWholeTableAndLeavesNone() {
    Path archive = mixedTable().dump(folder.resolve("a"), "-a", "-Z1");
    Database target = server.newDatabase();
    target.execute("CREATE TABLE mixed (n int CHECK (n <> 59000), span interval, note text)");
    assertThat(Pgleap.run("-d", target.conninfo(), archive).exited(1).err())
        .contains("COPY mixed, line 59000");
    assertThat(target.value("SELECT count(*) FROM mixed")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CREATE TABLE t (n int, v point)                                | UTF8 | column "v" has a type
          CREATE TABLE t (n int PRIMARY KEY, v int REFERENCES t)         | UTF8 | it has triggers
          CREATE TABLE t (n int, v text)                                 | SJIS | characters of SJIS
          CREATE TABLE t (n int, v text)                                 | SQL_ASCII | the server would check
          """)
  void saysWhyATableGoesAsText(String table, String encoding, String reason) {
    Database source = server.newDatabase().execute(table + "; INSERT INTO t VALUES (1)");
    Path archive = source.dump(folder.resolve("a"), "-a", "-E", encoding);
    Database target = server.newDatabase().execute(table);
    assertThat(
            Pgleap.run("-v", "--copy-format=binary", "-d", target.conninfo(), archive)
                .succeeded()
                .err())
        .contains("\"public.t\" went as text, as " + reason);
    assertThat(target.value("SELECT n FROM t")).isEqualTo("1");
  }

  /** Some rows have a value that is not converted, and one is too long. */
  private Database mixedTable() {
    return server
        .newDatabase()
        .execute(
            """
            CREATE TABLE mixed AS
            SELECT n, CASE WHEN n % 25000 < 2 THEN interval '2000000000 days' ELSE n * interval '1 s' END AS span,
              repeat(E'a\\tb\\\\', CASE n WHEN 40000 THEN 300000 ELSE 8 END) AS note
            FROM generate_series(1, 60000) n
            """);
  }
}
