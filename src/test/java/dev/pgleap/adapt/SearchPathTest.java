package dev.pgleap.adapt;

import static dev.pgleap.adapt.Dump.ODD;
import static dev.pgleap.adapt.Dump.assertSaysOnce;
import static dev.pgleap.adapt.Dump.database;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SearchPathTest {
  private static final String FUNCTIONS =
      """
      CREATE SCHEMA %1$s;
      SET search_path = public, %1$s;
      CREATE FUNCTION %1$s.tidy(t text) RETURNS text LANGUAGE sql IMMUTABLE RETURN lower(t);
      CREATE FUNCTION slug(t text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN tidy(t); END';
      """
          .formatted(ODD);

  private static final String CHECKED =
      FUNCTIONS
          + """
          CREATE TABLE checked (title text CHECK (slug(title) <> ''));
          INSERT INTO checked VALUES ('Home');
          """;

  /** The source needs the function's path for the same reason as the target. */
  private static final String INDEXED =
      FUNCTIONS
          + """
          CREATE TABLE page (title text);
          INSERT INTO page SELECT 'Page ' || generate_series(1, 40000);
          ALTER FUNCTION slug SET search_path FROM CURRENT;
          CREATE UNIQUE INDEX one ON page (slug(title));
          CREATE INDEX two ON page (length(slug(title)));
          CREATE MATERIALIZED VIEW slugs AS SELECT slug(title) FROM page LIMIT 1;
          ALTER FUNCTION slug RESET search_path;
          """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "-j2", "--resume", "pipe", "pipe -j2", "inserts"})
  void rowsLoadUnderTheArchivesSchemas(String options) throws IOException {
    Database source =
        database(
            CHECKED
                + """
                CREATE FUNCTION inlined(t text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT tidy(t)';
                CREATE TABLE computed (title text, s text GENERATED ALWAYS AS (inlined(title)) STORED);
                INSERT INTO computed VALUES ('Home');
                CREATE DOMAIN label AS text CHECK (slug(VALUE) <> '');
                CREATE TABLE typed (title label);
                INSERT INTO typed VALUES ('Home');
                CREATE TABLE plain AS SELECT 1 AS id;
                """);
    Dump dump =
        options.equals("inserts") ? Dump.of(folder, source, "--inserts") : Dump.of(folder, source);
    Database target = database("");

    Result result = dump.adapt(target, options.replace("inserts", "")).succeeded();

    assertEquals(source.snapshot(), target.snapshot());
    assertEquals("home", target.value("SELECT s FROM computed"));
    assertSaysOnce(result, "rows of public.checked under the search path public, " + ODD);
    assertFalse(result.err().contains("plain"), result.err());
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "-j3 --resume"})
  void indexesAndRefreshesGetAPathOnTheFunction(String options) throws IOException {
    Database target = database("");

    Result result = Dump.of(folder, database(INDEXED)).adapt(target, options).succeeded();

    assertEquals("page 1", target.value("SELECT slug FROM slugs"));
    target.execute("REINDEX INDEX one; REINDEX INDEX two");
    assertSaysOnce(result, "on function public.slug(text)");
  }

  @Test
  void aPathDoesNotStayIfTheArchiveOpensItsSchema() throws IOException {
    String open = "DROP MATERIALIZED VIEW slugs; GRANT CREATE ON SCHEMA " + ODD + " TO PUBLIC";
    Database source = database(INDEXED + open);
    Database target = database("");

    Dump.of(folder, source).adapt(target, "").succeeded();

    assertEquals(source.snapshot("-s"), target.snapshot("-s"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PUBLIC", "pg_monitor"})
  void aSchemaThatOthersCanWriteToStaysOut(String role) throws IOException {
    Database target =
        database(CHECKED + "TRUNCATE checked; GRANT CREATE ON SCHEMA " + ODD + " TO " + role);

    Result result = Dump.of(folder, database(CHECKED)).adapt(target, "-a").exited(1);

    assertEquals("0", target.value("SELECT count(*) FROM checked"));
    assertSaysOnce(result, "schema " + ODD + " stays out of the search path");
  }
}
