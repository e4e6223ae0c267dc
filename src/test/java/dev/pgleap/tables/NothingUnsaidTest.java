package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.pgleap.api.RestoreOptions;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever belongs to a table is restored or listed as skipped. */
class NothingUnsaidTest {
  private static final String PUBLISHED =
      """
      CREATE SCHEMA shop;
      CREATE TABLE shop.items AS SELECT 1 AS id;
      CREATE PUBLICATION feed FOR TABLES IN SCHEMA shop;
      ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO pg_monitor
      """;

  private static final String PARTITIONED =
      """
      CREATE TABLE sites (site integer PRIMARY KEY);
      INSERT INTO sites VALUES (1), (2), (3);
      CREATE FUNCTION sane(integer) RETURNS boolean LANGUAGE sql IMMUTABLE AS 'SELECT $1 > 0';
      CREATE TABLE logs (id integer GENERATED ALWAYS AS IDENTITY, site integer REFERENCES sites,
        size integer, line text) PARTITION BY LIST (site);
      CREATE TABLE early PARTITION OF logs FOR VALUES IN (1);
      CREATE TABLE mended PARTITION OF logs FOR VALUES IN (2);
      CREATE TABLE nested PARTITION OF logs FOR VALUES IN (3) PARTITION BY LIST (site);
      CREATE TABLE leaf PARTITION OF nested DEFAULT;
      CREATE TRIGGER quiet BEFORE UPDATE ON logs
        FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
      INSERT INTO logs (site, size, line) VALUES (1, -1, NULL), (2, 1, 'x'), (3, -1, NULL);
      ALTER TABLE logs ADD CONSTRAINT sized CHECK (sane(size)) NOT VALID;
      ALTER TABLE logs ADD CONSTRAINT filled NOT NULL line NOT VALID;
      ALTER TABLE mended VALIDATE CONSTRAINT sized;
      ALTER TABLE mended VALIDATE CONSTRAINT filled;
      COMMENT ON CONSTRAINT sized ON early IS 'broken once'
      """;

  private static Path dump(Database db) {
    return db.dump(Scratch.folder().resolve("unsaid.dump"));
  }

  /** Returns what was said, by pgleap or by the script that it wrote. */
  private static String restore(String how, Path archive, Database db, Object... options) {
    if (!how.equals("script")) {
      return Live.restore(archive, db, how, options).succeeded().err();
    }
    var written = Pgleap.run("-f", "-", options, archive).succeeded();
    return written.err() + db.psql().stdin(written.bytes()).run().succeeded().err();
  }

  private static String whole(String how, Path archive, Database db, String table) {
    return restore(how, archive, db, "--with-dependents", "-t", table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j2", "script"})
  void aSchemaComesBackWithItsPublicationAndDefaultPrivileges(String how) {
    Database db = Live.empty().execute(PUBLISHED);
    Path archive = dump(db);
    String before = db.snapshot();
    assertEquals("", whole(how, archive, db.execute("DROP SCHEMA shop CASCADE"), "items"));
    assertSameDump(before, db.snapshot());
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "script"})
  void publicationsThatNoLongerReachTheTableAreListed(String how) {
    Database db = Live.empty().execute(PUBLISHED + "; CREATE PUBLICATION every FOR ALL TABLES");
    Path archive = dump(db);
    assertSays(
        whole(how, archive, Live.empty(), "items"),
        "skipped publication feed of schema shop: the target has no such publication",
        "skipped publication every: the target has no such publication of all tables");
    db.execute("DROP SCHEMA shop CASCADE; CREATE SCHEMA shop; DROP PUBLICATION every");
    assertSays(whole(how, archive, db, "items"), "no longer takes in the schema");
    assertEquals("0", db.value("SELECT count(*) FROM pg_default_acl"));
    db.execute("DROP SCHEMA shop CASCADE");
    assertSays(restore(how, archive, db, "--rename-table=items=old"), "it would publish the copy");
    assertEquals("0", db.value("SELECT count(*) FROM pg_publication_tables"));
  }

  @Test
  void schemaPublicGetsItsGrantsBack() {
    Database db =
        Live.empty().execute("CREATE TABLE items (); GRANT CREATE ON SCHEMA public TO pg_monitor");
    Path archive = dump(db);
    assertSays(
        whole("-j1", archive, db.execute("DROP SCHEMA public CASCADE"), "items"),
        "creating schema public, which the archive does not define");
    assertEquals("t", db.value("SELECT has_schema_privilege('pg_monitor', 'public', 'CREATE')"));
  }

  @ParameterizedTest
  @CsvSource({
    "early, -j1",
    "early, script",
    "mended, -j1",
    "nested, -j1",
    "leaf, -j1",
    "logs, -j2"
  })
  void aPartitionComesBackUnderUnvalidatedConstraints(String table, String how) {
    Database db = Live.empty().execute(PARTITIONED);
    Path archive = dump(db);
    String before = db.snapshot();
    assertEquals("", whole(how, archive, db.execute("DROP TABLE " + table), table));
    assertSameDump(before, db.snapshot());
  }

  @ParameterizedTest
  @CsvSource({
    "--rename-table=early=alone, -j2, alone",
    "--rename-table=nested=alone, script, alone_leaf",
    "--with-dependents -tearly, -j1, early",
    "--with-dependents -tleaf, script, leaf"
  })
  void aLonePartitionKeepsItsConstraintsAndTheRestIsListed(
      String options, String how, String table) {
    Path archive = dump(Live.empty().execute(PARTITIONED));
    Database db = Live.empty();
    assertSays(
        restore(how, archive, db, List.of(options.split(" ", -1))),
        "skipped identity sequence public.logs_id_seq",
        "skipped foreign key logs_site_fkey on public.logs",
        "skipped trigger quiet on public.logs");
    assertEquals(
        List.of("CHECK (sane(size)) NOT VALID", "NOT NULL line NOT VALID"),
        db.query(
            "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE NOT convalidated"
                + (" AND conrelid = '" + table + "'::regclass ORDER BY 1")));
  }

  @Test
  void aCopyThatNamesItselfAsAnOidFollowsItsNewName() {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE TABLE own (n integer, CHECK (tableoid = 'own'::regclass));
                INSERT INTO own VALUES (1)
                """);
    restore("-j1", dump(db), db, "--rename-table=own=other");
    assertEquals("1", db.value("SELECT n FROM other"));
  }

  @Test
  void castsAndUserMappingsComeAlongOrAreListed() {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE TYPE grade AS ENUM ('a');
                CREATE FUNCTION points(grade) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 4';
                CREATE CAST (grade AS integer) WITH FUNCTION points(grade);
                CREATE TABLE marks (g grade, p integer GENERATED ALWAYS AS (g::integer) STORED, scan oid);
                INSERT INTO marks (g, scan) VALUES ('a', lo_from_bytea(0, 'x'));
                CREATE CAST (marks AS date) WITH INOUT;
                CREATE FOREIGN DATA WRAPPER nothing;
                CREATE SERVER far FOREIGN DATA WRAPPER nothing;
                CREATE USER MAPPING FOR PUBLIC SERVER far;
                CREATE FOREIGN TABLE remote (n integer) SERVER far
                """);
    Database target = Live.empty();
    assertSays(
        restore("-j1", dump(db), target, "--with-dependents", "-t", "marks", "-t", "remote"),
        "skipped cast (public.marks AS date): it depends on table public.marks",
        "skipped any large objects that table public.marks points at");
    assertEquals("4|far", target.value("SELECT p, srvname FROM marks, pg_user_mappings"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"by_body", "by_setting", "by_trigger", "by_dictionary", "by_extension"})
  void textSearchObjectsAreFoundInStrings(String table) {
    Database db = Live.empty();
    whole("-j1", Searches.ARCHIVE, db, table);
    db.execute("INSERT INTO " + table + " (body) VALUES ('word')");
    assertFalse(db.snapshot().contains("unused"));
  }

  private static final class Searches {
    static final Path ARCHIVE =
        dump(
            Live.empty()
                .execute(
                    """
                    CREATE EXTENSION dict_int;
                    CREATE TEXT SEARCH CONFIGURATION "Own" (COPY = simple);
                    CREATE TEXT SEARCH CONFIGURATION unused (COPY = simple);
                    CREATE TEXT SEARCH DICTIONARY terms (TEMPLATE = simple);
                    CREATE FUNCTION f1(text) RETURNS tsvector LANGUAGE sql IMMUTABLE
                      AS $$SELECT to_tsvector('public."Own"', $1)$$;
                    CREATE FUNCTION f2(text) RETURNS tsvector LANGUAGE sql IMMUTABLE
                      SET default_text_search_config = 'public."Own"' AS 'SELECT to_tsvector($1)';
                    CREATE FUNCTION f3(text) RETURNS text[] LANGUAGE sql IMMUTABLE
                      AS $$SELECT ts_lexize('terms', $1)$$;
                    CREATE FUNCTION f4(text) RETURNS text[] LANGUAGE sql IMMUTABLE
                      AS $$SELECT ts_lexize(regdictionary 'public.intdict', $1)$$;
                    CREATE TABLE by_body (body text CHECK (f1(body) IS NOT NULL));
                    CREATE TABLE by_setting (body text CHECK (f2(body) IS NOT NULL));
                    CREATE TABLE by_dictionary (body text CHECK (f3(body) IS NOT NULL));
                    CREATE TABLE by_extension (body text CHECK (f4(body) IS NOT NULL));
                    CREATE TABLE by_trigger (body text, words tsvector);
                    CREATE TRIGGER fill BEFORE INSERT ON by_trigger
                      FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'public."Own"', body)
                    """));
  }

  @Test
  void aSecondCopyOfOneTableIsRefused() {
    RestoreOptions.Builder twice =
        RestoreOptions.builder().renameTable("t", "a").renameTable("t", "b");
    assertSays(assertThrows(IllegalArgumentException.class, twice::build).getMessage(), "t twice");
    for (String spelling : List.of("clients", "app.clients", "APP.\"clients\"")) {
      assertSays(
          Pgleap.run(
                  "-f",
                  "-",
                  "--rename-table=clients=a",
                  "--rename-table=" + spelling + "=b",
                  Live.ARCHIVE)
              .exited(1)
              .err(),
          "clients twice");
    }
  }
}
