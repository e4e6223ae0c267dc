package dev.pgleap.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.ColumnType;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RowReader;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The types that {@code inspect} lists, and the values that a {@link RowReader} gives. */
class TypedRowsTest {
  private static final Path FOLDER = Scratch.folder();

  private static Database database;
  private static Path dump;

  @BeforeAll
  static void dump() {
    database = Server.shared().newDatabase().load("values");
    dump = database.dump(FOLDER.resolve("values.dump"));
  }

  @Test
  void valuesHaveTheirJavaTypes() throws IOException {
    try (Archive archive = Archive.open(dump);
        RowReader rows = archive.rows("scalars")) {
      assertThat(rows.types().get(rows.columns().indexOf("price")))
          .isEqualTo(new ColumnType(ColumnType.Kind.DECIMAL, 12, 2, false));
      assertThat(next(rows, "yes small whole big id single twice price free zip mood span docb"))
          .containsExactly(
              true,
              Short.MAX_VALUE,
              Integer.MAX_VALUE,
              Long.MAX_VALUE,
              4294967295L,
              0.1f,
              0.1,
              new BigDecimal("19.90"),
              new BigDecimal("0.100000000000000000000000000000000000000001"),
              "00123",
              "so, \"so\"",
              "1 year -2 days",
              "[\"é\\\\\"]");
      assertThat(current(rows, "born clock local instant key bytes"))
          .containsExactly(
              LocalDate.of(2024, 2, 29),
              LocalTime.parse("23:59:59.999999"),
              LocalDateTime.parse("1969-12-31T23:59:59.999999"),
              Instant.parse("2024-06-01T06:30:00.5Z"),
              UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
              HexFormat.of().parseHex("005c27ff41424344450a"));
      assertThat(next(rows, "free born clock local instant"))
          .containsExactly(
              Double.NaN, LocalDate.MAX, LocalTime.MAX, LocalDateTime.MAX, Instant.MAX);
      assertThat(next(rows, "yes born local instant"))
          .containsExactly(null, LocalDate.MIN, LocalDateTime.MIN, Instant.MIN);
      assertThat(next(rows, "born")).containsExactly(LocalDate.of(-43, 3, 15));
    }
  }

  @Test
  void arraysAreListsUnlessTheirBoundsWouldBeLost() throws IOException {
    try (Archive archive = Archive.open(dump)) {
      try (RowReader rows = archive.rows("lists")) {
        assertThat(next(rows, "numbers words boxes"))
            .containsExactly(
                Arrays.asList(1, null, -3),
                Arrays.asList("a,b", "", null, "NULL", "\"\\\t{é}"),
                "{(1,1),(0,0);(2,2),(1,1)}");
        assertThat(next(rows, "numbers")).containsExactly(List.of());
      }
      try (RowReader rows = archive.rows("misfits")) {
        rows.next();
        rows.next();
        assertThatThrownBy(() -> next(rows, "bounds"))
            .isInstanceOf(PgleapException.class)
            .hasMessageContaining("row 3 of public.misfits has [0:1]={a,b} in column \"bounds\"");
        assertThat(rows.get("bounds")).isEqualTo("[0:1]={a,b}");
        assertThat(next(rows, "square")).containsExactly(List.of(List.of(1, 2), List.of(3, 4)));
      }
    }
  }

  @Test
  void inspectListsColumnsTypesAndKeys() {
    assertThat(inspect(dump, "no_rows"))
        .isEqualTo(
            jsonb(
                """
                {"columns": [
                  {"name": "reading", "type": "integer", "base_type": "integer", "generated": false},
                  {"name": "Unit Price", "type": "public.price", "base_type": "numeric(12,2)",
                   "generated": false},
                  {"name": "doubled", "type": "integer", "base_type": "integer", "generated": true}],
                 "keys": [
                  {"name": "once", "kind": "unique", "columns": ["Unit Price", "reading"]},
                  {"name": "no_rows_reading_fkey", "kind": "foreign", "columns": ["reading"],
                   "referenced_table": "public.readings", "referenced_columns": ["id"]}]}
                """));
    assertThat(inspect(dump, "readings")).contains("\"kind\": \"primary\"");
  }

  @Test
  void inspectListsOnlyTheNamesOfColumnsWithoutADefinition() {
    Path dataOnly = database.dump(FOLDER.resolve("data.dump"), "-a", "-t", "no_rows");
    assertThat(inspect(dataOnly, "no_rows")).contains("\"Unit Price\", \"type\": null");
  }

  private static String inspect(Path archive, String table) {
    return database.value(
        """
        SELECT value - '{schema,name,has_data,bytes}'::text[]
        FROM jsonb_array_elements($$%s$$::jsonb -> 'tables') WHERE value ->> 'name' = '%s'
        """
            .formatted(Pgleap.run("inspect", "--json", archive).succeeded().out(), table));
  }

  private static String jsonb(String json) {
    return database.value("SELECT $$" + json + "$$::jsonb");
  }

  private static List<Object> next(RowReader rows, String columns) throws IOException {
    assertThat(rows.next()).isTrue();
    return current(rows, columns);
  }

  private static List<Object> current(RowReader rows, String columns) throws IOException {
    List<Object> values = new ArrayList<>();
    for (String column : columns.split(" ", -1)) {
      values.add(rows.value(column));
    }
    return values;
  }
}
