package dev.pgleap.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server that was dumped is the judge of each table's columns. */
class TableColumnsTest {
  private static final Database DATABASE =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TYPE mood AS ENUM ('ok');
              CREATE DOMAIN price AS numeric(12,2) DEFAULT 1 NOT NULL CHECK (VALUE > 0);
              CREATE DOMAIN "Net, price" AS price;
              CREATE DOMAIN public.json AS text COLLATE "C";
              CREATE TYPE pair AS (a "Net, price", b text COLLATE "C");
              CREATE TABLE plain (
                id int GENERATED ALWAYS AS IDENTITY, gone int, "not" int[] DEFAULT ARRAY[1, 2],
                "a, (b" timestamp(3) with time zone NOT NULL, moods mood[], net "Net, price",
                prices price[], ours public.json, theirs pg_catalog.json, span interval day to second,
                note varchar(9) DEFAULT ' GENERATED ALWAYS AS (', CHECK (id IN (1, 2)),
                twice double precision GENERATED ALWAYS AS (id * 2) STORED);
              ALTER TABLE plain DROP gone;
              CREATE UNLOGGED TABLE empty ();
              CREATE TABLE typed OF pair (b DEFAULT 'x');
              CREATE TABLE mother (m int, doubled int GENERATED ALWAYS AS (m * 2) STORED);
              CREATE TABLE father (f text);
              CREATE TABLE child (c boolean, f text) INHERITS (mother, father);
              CREATE TABLE grandchild () INHERITS (child);
              CREATE TABLE parted (k int, v jsonb) PARTITION BY LIST (k);
              CREATE TABLE part (v jsonb, k int);
              ALTER TABLE parted ATTACH PARTITION part DEFAULT
              """);

  private static final String COLUMNS =
      """
      SELECT concat_ws('|', relname, attname, (attgenerated <> '')::text,
        CASE attname WHEN 'net' THEN 'numeric(12,2)' WHEN 'a' THEN 'numeric(12,2)'
          WHEN 'prices' THEN 'numeric(12,2)[]' WHEN 'ours' THEN 'text'
          WHEN 'moods' THEN 'public.mood[]' ELSE format_type(atttypid, atttypmod) END)
      FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
      WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p')
        AND attnum > 0 AND NOT attisdropped
      ORDER BY relname, attnum
      """;

  @ParameterizedTest
  @ValueSource(strings = {"--no-owner", "--binary-upgrade", "--quote-all-identifiers"})
  void areThoseOfTheServer(String option, @TempDir Path folder) throws IOException {
    List<String> found = new ArrayList<>();
    try (Container container = Contents.open(DATABASE.dump(folder.resolve("a"), option))) {
      Catalog catalog = Catalog.onDemand(container.toc()).get();
      for (TocEntry table :
          container.toc().entries().stream()
              .filter(Catalog::isTable)
              .sorted((one, other) -> one.tag().compareTo(other.tag()))
              .toList()) {
        for (Column column : catalog.columns(table)) {
          String type = column.type().replace("\"", "");
          found.add("%s|%s|%s|%s".formatted(table.tag(), column.name(), column.generated(), type));
        }
      }
    }
    assertThat(found).hasSize(28).isEqualTo(DATABASE.query(COLUMNS));
  }
}
