package dev.pgleap.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.Entry;
import dev.pgleap.api.RowReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The built jar in Spark's local mode, with no JNA and with Spark's own zstd. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PgleapSourceIT {
  private static final Path ARCHIVES = Path.of("../fixtures/archives").toAbsolutePath().normalize();
  private static final Path VALUES = Path.of("src/test/resources/values.dump");

  SparkSession spark;

  @BeforeAll
  void start(@TempDir Path scratch) throws IOException {
    spark =
        master(SparkSession.builder())
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.warehouse.dir", scratch.toString())
            .config("spark.sql.datetime.java8API.enabled", true)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.shuffle.partitions", 2)
            .getOrCreate();
  }

  SparkSession.Builder master(SparkSession.Builder builder) throws IOException {
    return builder.master("local[2]");
  }

  @AfterAll
  void stop() {
    spark.stop();
  }

  @Test
  void theJarBringsNoJnaAndHidesItsLibraries() {
    assertThat(Archive.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("pgleap-spark.jar");
    assertThatThrownBy(() -> Class.forName("com.sun.jna.Native"))
        .isInstanceOf(ClassNotFoundException.class);
    assertThat(Archive.class.getResource("/dev/pgleap/shaded/org/tukaani/xz/XZ.class")).isNotNull();
  }

  @Test
  void theSchemaAndTheValuesComeFromTheArchive() {
    Dataset<Row> scalars = read("scalars").load(VALUES.toString());
    assertThat(scalars.schema().catalogString())
        .isEqualTo(
            "struct<yes:boolean,small:smallint,whole:int,big:bigint,id:bigint,single:float,"
                + "twice:double,cents:decimal(9,2),money:decimal(18,4),wide:decimal(38,10),"
                + "hundreds:decimal(5,0),tiny:decimal(5,5),too_wide:string,free:string,"
                + "price:decimal(12,2),born:date,clock:string,local:timestamp_ntz,"
                + "instant:timestamp,key:string,doc:string,docb:string,bytes:binary,mood:string,"
                + "zip:string,span:string,zoned:string,address:string>");
    assertThat(first(scalars, "price", "born", "local", "instant", "bytes", "zip", "clock"))
        .containsExactly(
            new BigDecimal("19.90"),
            LocalDate.of(2024, 2, 29),
            LocalDateTime.parse("1969-12-31T23:59:59.999999"),
            Instant.parse("2024-06-01T06:30:00.5Z"),
            HexFormat.of().parseHex("005c27ff41424344450a"),
            "00123",
            "23:59:59.999999");
    assertThat(first(scalars.where("NOT yes"), "unix_date(born)", "unix_micros(instant)"))
        .containsExactly(Integer.MAX_VALUE, Long.MAX_VALUE);

    Row lists = read("lists").load(VALUES.toString()).first();
    assertThat(lists.getList(0)).containsExactly(1, null, -3);
    assertThat(lists.getList(1)).containsExactly("a,b", "", null, "NULL", "\"\\\t{é}");
    assertThat(lists.getList(2)).containsExactly(new BigDecimal("1.50"), null);
  }

  @Test
  void typedValuesEqualSparksOwnReadingOfTheirText() {
    String columns = "yes,small,whole,big,single,twice,cents,money,wide,hundreds,tiny,born,instant";
    Dataset<Row> typed = read("scalars").load(VALUES.toString()).selectExpr(columns.split(","));
    List<String> casts = new ArrayList<>();
    for (StructField field : typed.schema().fields()) {
      casts.add("try_cast(%s AS %s)".formatted(field.name(), field.dataType().sql()));
    }
    Dataset<Row> text = read("scalars").option("textColumns", columns).load(VALUES.toString());
    String finite = "whole > 0";
    assertThat(typed.where(finite).collectAsList())
        .hasSize(301)
        .isEqualTo(text.where(finite).selectExpr(casts.toArray(String[]::new)).collectAsList());
  }

  @Test
  void everyTableOfTheRichDatabaseHasTheLibrarysRows() throws IOException {
    Path rich = ARCHIVES.resolve("rich-18.dump");
    int compared = 0;
    try (Archive archive = Archive.open(rich)) {
      for (Entry entry : archive.entries()) {
        if (entry.type().equals("TABLE DATA")) {
          Dataset<Row> table = read(entry.qualifiedName()).load(rich.toString());
          try (RowReader rows = archive.rows(entry.qualifiedName())) {
            compared += assertSameRows(rows, table, entry.qualifiedName(), rich);
          }
        }
      }
    }
    assertThat(compared).isGreaterThan(100);
  }

  @Test
  void eachPartitionIsATaskAndUncompressedDataIsSplitFurther() {
    Dataset<Row> readings = read("readings").load(VALUES.toString());
    assertThat(readings.rdd().getNumPartitions()).isEqualTo(2);
    assertThat(first(readings, "sum(id)", "sum(length(note))")).containsExactly(2001000L, 95980L);

    List<Row> orders = orders("small-gzip-piped.dump").collectAsList();
    assertThat(orders).hasSize(200);
    for (String archive : List.of("small-none-piped.dump", "small-none.dir", "small.tar")) {
      assertThat(orders(archive).rdd().getNumPartitions()).isGreaterThan(2);
      assertThat(orders(archive).collectAsList()).isEqualTo(orders);
    }
  }

  @Test
  void aGlobReadsManyDumpsAsOneTableWithAColumnForTheFile() {
    List<Row> files =
        read("orders")
            .load(ARCHIVES + "/small-{gzip,lz4,zstd,inserts}*")
            .groupBy(col("_file"))
            .count()
            .collectAsList();
    assertThat(files).hasSize(13).allMatch(file -> file.getLong(1) == 200);
    assertThat(files)
        .extracting(file -> file.getString(0))
        .contains("file:" + ARCHIVES.resolve("small-zstd.dir"));
  }

  @Test
  void aColumnThatChangedBetweenDumpsGetsATypeThatHoldsBoth(@TempDir Path nightly)
      throws IOException {
    String dump = Files.readString(VALUES, ISO_8859_1);
    Files.writeString(nightly.resolve("1"), dump, ISO_8859_1);
    Files.writeString(nightly.resolve("1.pgleap-index"), "");
    Files.writeString(
        nightly.resolve("2"),
        dump.replace("whole integer", "whole bigint ")
            .replace("cents numeric(9,2)", "cents numeric(9,3)")
            .replace("yes boolean", "yes text   ")
            .replace("zip", "zap"),
        ISO_8859_1);
    Dataset<Row> both = read("scalars").load(nightly + "/*").where("small > 0");
    assertThat(both.select("whole", "cents", "yes", "zip", "zap").collectAsList())
        .extracting(row -> row.mkString(" "))
        .containsExactly(
            "2147483647 9999999.990 t 00123 null", "2147483647 9999999.990 t null 00123");
  }

  @Test
  void aValueThatDoesNotFitFailsOnlyWhereItsColumnIsWanted() {
    Dataset<Row> misfits = read("misfits").load(VALUES.toString());
    assertThat(misfits.select("id").collectAsList()).hasSize(5);
    for (String column : List.of("nan", "bounds", "square", "far")) {
      assertThatThrownBy(() -> misfits.select(column).collect())
          .hasMessageContaining(".option(\"textColumns\", \"" + column + "\")");
    }
  }

  @Test
  void damageFailsTheTask(@TempDir Path folder) throws IOException {
    byte[] bytes = Files.readAllBytes(VALUES);
    bytes[bytes.length - 2000] ^= 1;
    Path damaged = Files.write(folder.resolve("damaged"), bytes);
    Dataset<Row> scalars = read("scalars").load(damaged.toString());
    assertThatThrownBy(scalars::count).hasMessageContaining("in the data of public.scalars");
  }

  @Test
  void mistakesAreExplainedWhenLoading() {
    assertThatThrownBy(() -> read("scalar").load(VALUES.toString()))
        .hasMessageContainingAll("not found", "public.scalars");
    assertThatThrownBy(() -> spark.read().format("pgleap").load(VALUES.toString()))
        .hasMessageContaining("needs a table");
    assertThatThrownBy(() -> read("t").load("none/*")).hasMessageContaining("no archive at");
    assertThatThrownBy(() -> read("t").load("src")).hasMessageContaining("has no toc.dat");
  }

  /** Arrays are read as text, since some have several dimensions. */
  private int assertSameRows(RowReader expected, Dataset<Row> table, String name, Path archive)
      throws IOException {
    List<String> arrays =
        Arrays.stream(table.schema().fields())
            .filter(field -> field.dataType().typeName().equals("array"))
            .map(StructField::name)
            .toList();
    List<Row> rows =
        read(name)
            .option("textColumns", String.join(",", arrays))
            .load(archive.toString())
            .collectAsList();
    for (Row row : rows) {
      assertThat(expected.next()).isTrue();
      for (int column = 0; column < row.length(); column++) {
        Object value = row.get(column);
        assertThat(value)
            .as(name)
            .isEqualTo(value instanceof String ? expected.get(column) : expected.value(column));
      }
    }
    assertThat(expected.next()).isFalse();
    return rows.size();
  }

  private DataFrameReader read(String table) {
    return spark.read().format("pgleap").option("table", table);
  }

  private Dataset<Row> orders(String archive) {
    return read("orders").option("maxPartitionBytes", "1k").load(ARCHIVES + "/" + archive);
  }

  private static List<Object> first(Dataset<Row> table, String... expressions) {
    Row row = table.selectExpr(expressions).first();
    List<Object> values = new ArrayList<>();
    for (int column = 0; column < row.length(); column++) {
      values.add(row.get(column));
    }
    return values;
  }
}
