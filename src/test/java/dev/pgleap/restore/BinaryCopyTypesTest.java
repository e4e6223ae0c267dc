package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded random values and edge values of each type, alone and in arrays, are dumped by pg_dump and
 * restored as text and in binary. What is stored must be the same.
 */
class BinaryCopyTypesTest {
  private static final String INT8 =
      "(%1$s << 32 | %1$s) >> below(64)::int".formatted("below(4294967296)");
  private static final String WORDS =
      "(SELECT string_agg(substr(E'aZ 09\\\\\\t\\n\\r\\b\\f\\013\\001\"{},N.é€😀', 1 + below(22)::int, 1), '')"
          + " FROM generate_series(0, n % 12))";
  private static final String MOMENT =
      "timestamp '2000-01-01' + (below(4000000) - 2400000) / (1 + below(40)) * interval '1 day'"
          + " + below(86400000000) * interval '1 us'";
  private static final String[] TEXT_EDGES = {"", " ", "\\N", "\\.", "NULL", "null", "a\\", "{}"};
  private static final String[] MOMENT_EDGES = {
    "infinity",
    "-infinity",
    "4714-11-25 00:00 BC",
    "0001-02-29 23:59:59.999999 BC",
    "0001-01-01",
    "1900-02-28 01:02:03.1",
    "2000-02-29",
    "1850-06-01 12:00",
    "294276-12-31 00:00:00.000001"
  };

  private record Sample(String type, String random, List<String> edges) {
    Sample(String type, String random, String... edges) {
      this(type, random, List.of(edges));
    }

    String table() {
      return type.replaceAll("\\W+", "_");
    }

    @Override
    public String toString() {
      return type;
    }
  }

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample("boolean", "below(2) = 0"),
          new Sample("smallint", "below(65536) - 32768", "-32768", "32767", "0"),
          new Sample("integer", "(" + INT8 + ") >> 32", "-2147483648", "2147483647"),
          new Sample("bigint", INT8, "-9223372036854775808", "9223372036854775807", "-1"),
          new Sample("oid", "below(4294967296)", "0", "4294967295"),
          new Sample(
              "real",
              "(1 + random()) * 10 ^ (below(80) - 43) * (1 - 2 * below(2))",
              "NaN",
              "Infinity",
              "-Infinity",
              "-0",
              "0",
              "1e-45",
              "1.1754942e-38",
              "3.4028235e38",
              "7.038531e-26",
              "16777217"),
          new Sample(
              "double precision",
              "(1 + random()) * 10 ^ (below(600) - 300) * (1 - 2 * below(2))",
              "NaN",
              "Infinity",
              "-Infinity",
              "-0",
              "5e-324",
              "2.2250738585072011e-308",
              "1.7976931348623157e308",
              "0.1",
              "1e23"),
          new Sample(
              "numeric",
              "(%s)::numeric * ('1e' || below(60) - 40)::numeric".formatted(INT8),
              "NaN",
              "Infinity",
              "-Infinity",
              "0",
              "0.000",
              "-0.0001",
              "10000",
              "9999.99990",
              "1e5000",
              "1e-16383"),
          new Sample("numeric(12,2)", "random() * 1e9 - 5e8", "NaN", "9999999999.99", "0"),
          new Sample("numeric(9,-3)", INT8.replace("below(64)", "(30 + below(30))"), "-1500", "0"),
          new Sample("numeric(3,8)", "random() / 1e6", "0.00000999"),
          new Sample(
              "date",
              MOMENT,
              "infinity",
              "-infinity",
              "4714-11-24 BC",
              "5874897-12-31",
              "0005-02-29 BC"),
          new Sample("time", MOMENT, "00:00", "24:00", "23:59:59.999999", "01:02:03.00001"),
          new Sample(
              "timetz",
              "(%s)::timestamptz".formatted(MOMENT),
              "24:00-15:59:59",
              "00:00+15:59:59",
              "12:00-00:00:01"),
          new Sample("timestamp", MOMENT, MOMENT_EDGES),
          new Sample("timestamp(2)", MOMENT, MOMENT_EDGES),
          new Sample("timestamptz", MOMENT, MOMENT_EDGES),
          new Sample(
              "interval",
              "make_interval(months => (below(99) - 49)::int / (1 + 99 * below(2))::int, days => (below(5) - 2)::int,"
                  + " secs => (below(2000000000000) - 1000000000000) * below(2) / 1e6)",
              "infinity",
              "-infinity",
              "0",
              "-1 us",
              "1 year 1 mon 1 day",
              "-178956970 years -8 mons",
              "999999999 hours"),
          new Sample(
              "interval minute to second(1)", "below(100000000000) * interval '1 us'", "-1.25 s"),
          new Sample("uuid", "md5(random()::text)", "00000000-0000-0000-0000-000000000000"),
          new Sample(
              "bytea",
              "decode(left(md5(random()::text), 2 * below(17)::int), 'hex')",
              "",
              "\\x005c0a"),
          new Sample("text", WORDS, TEXT_EDGES),
          new Sample("varchar(20)", WORDS, TEXT_EDGES),
          new Sample("char(15)", WORDS, TEXT_EDGES),
          new Sample("name", "left(%s, 3)".formatted(WORDS), "", "n".repeat(63)),
          new Sample(
              "json", "json_build_object(%s, random())".formatted(WORDS), " [1 ,\n2]", "null"),
          new Sample(
              "jsonb", "jsonb_build_array(%s, n)".formatted(WORDS), "null", "1.50", "{\"a\": {}}"),
          new Sample("mood", "(enum_range(NULL::mood))[1 + below(4)]"),
          new Sample("price", "below(100000) / 100.0", "0"),
          new Sample("tags", "ARRAY[%s, NULL]".formatted(WORDS), "{}", "[0:0]={a}"));

  private static Database asText;
  private static Database inBinary;
  private static String log;

  @BeforeAll
  static void restoreBothWays(@TempDir Path folder) {
    Server server = Server.shared();
    Database source = server.newDatabase();
    source.execute(
        """
        CREATE FUNCTION below(bigint) RETURNS bigint LANGUAGE sql AS 'SELECT floor(random() * $1)::bigint';
        CREATE TYPE mood AS ENUM ('', 'so\\so', 'NULL', 'très bien');
        CREATE DOMAIN amount AS numeric(8, 2) CHECK (VALUE >= 0);
        CREATE DOMAIN price AS amount;
        CREATE DOMAIN tags AS text[];
        SET timezone = 'Asia/Kathmandu';
        SELECT setseed(0.14);
        """
            + SAMPLES.stream().map(BinaryCopyTypesTest::creation).collect(Collectors.joining()));
    // West of Greenwich, with seconds in its offsets until 1935.
    source.execute("ALTER DATABASE %s SET timezone = 'America/St_Johns'".formatted(source.name()));
    Path archive = source.dump(folder.resolve("types.dump"));
    asText = server.newDatabase();
    inBinary = server.newDatabase();
    Pgleap.run("--copy-format=text", "-d", asText.conninfo(), archive).succeeded();
    log =
        Pgleap.run("--copy-format=binary", "-v", "-d", inBinary.conninfo(), archive)
            .succeeded()
            .err();
  }

  static Stream<Sample> samples() {
    return SAMPLES.stream();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void binaryStoresWhatTextDoes(Sample sample) {
    String stored =
        "SELECT t::text, pg_column_size(t) FROM t_%s t ORDER BY n".formatted(sample.table());
    assertThat(inBinary.query(stored)).hasSizeGreaterThan(300).isEqualTo(asText.query(stored));
    assertThat(log.lines().filter(line -> line.contains(" went ")))
        .contains(
            "pgleap: the rows of table "
                + "\"public.t_%s\" went in binary".formatted(sample.table()));
  }

  private static String creation(Sample sample) {
    List<String> edges = new ArrayList<>(List.of("NULL"));
    sample.edges().forEach(edge -> edges.add("'" + edge + "'"));
    return """
        CREATE TABLE t_%1$s (n serial, v %2$s, list %2$s[], grid %2$s[]);
        INSERT INTO t_%1$s (v) SELECT (%3$s)::%2$s FROM generate_series(1, 300) n;
        INSERT INTO t_%1$s (v, list) SELECT edge::%2$s, '{}' FROM unnest(ARRAY[%4$s]::text[]) edge;
        UPDATE t_%1$s t SET list = ARRAY[v, (SELECT v FROM t_%1$s WHERE n = t.n + 1), NULL::%2$s],
          grid = array_fill(v, ARRAY[2, 1 + n %% 3], ARRAY[n %% 3 - 1, 1]) WHERE v IS NOT NULL;
        """
        .formatted(sample.table(), sample.type(), sample.random(), String.join(", ", edges));
  }
}
