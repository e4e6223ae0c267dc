package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static dev.pgleap.tables.Shop.assertAsDumped;
import static dev.pgleap.tables.Shop.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.Archive;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RenameSchemaTest {
  private static final String RENAME = "--rename-schema=shop=copy";

  /** Each column of table {@code t} in schema {@code t} is named like an object there. */
  private static final String NAMESAKES =
      """
      CREATE SCHEMA t;
      CREATE TYPE t.e AS ENUM ('t.e');
      CREATE TABLE t.u (t integer PRIMARY KEY);
      CREATE TABLE t.t (t integer PRIMARY KEY, u integer, e t.e, f text, d timestamptz, j jsonb);
      CREATE FUNCTION t.f(t.t) RETURNS boolean IMMUTABLE RETURN true;
      ALTER TABLE t.t ADD CHECK (t.f(t.*));
      CREATE VIEW t.v AS
      WITH c AS (SELECT t.u, t.t FROM ONLY t.t)
      SELECT DISTINCT ON (t.u, t.t) t.u, t.e, 't.e'::t.e AS k, substring(t.f FROM t.u FOR t.t),
        trim(BOTH t.f FROM t.f), t.d AT TIME ZONE t.f AS z, sum(t.u) OVER (ORDER BY t.e, t.t) AS s,
        (SELECT t.u FROM t.u, t.u x WHERE u.t IS NOT DISTINCT FROM t.u) AS q,
        CASE WHEN t.u > t.t THEN t.e END AS w, JSON_VALUE(t.j, '$' RETURNING t.e) AS r,
        't.f(t.t)'::regprocedure AS p, 't.e[]'::regtype AS y, 't'::regnamespace AS n, 't.u' AS text
      FROM (t.t JOIN t.u ON t.u = u.t AND t.t IN (t.u, t.t)) LEFT JOIN t.u b ON b.t = t.u, t.u a, c,
        generate_series(t.t, t.u) g, jsonb_to_record(t.j) o(e t.e), LATERAL (SELECT t.e, t.u) l
      ORDER BY t.u, t.t, t.e;
      CREATE PROCEDURE t.t(u integer) BEGIN ATOMIC
        INSERT INTO t.t VALUES (t.u) ON CONFLICT (t) DO UPDATE SET u = t.t, f = t.f RETURNING t.e, t.u;
        DELETE FROM t.u USING t.t, t.u x WHERE t.u = x.t;
        WITH w AS (UPDATE t.t SET u = t.t RETURNING t.u) UPDATE t.u SET t = 1 FROM t.t WHERE t.u = 1;
        MERGE INTO t.u USING t.t ON t.u = u.t WHEN MATCHED AND t.u > 0 THEN UPDATE SET t = t.u
          WHEN NOT MATCHED THEN INSERT VALUES (t.u);
      END;
      CREATE RULE r AS ON UPDATE TO t.u DO ALSO UPDATE t.t SET u = t.t WHERE t.u = old.t;
      CREATE RULE s AS ON DELETE TO t.u DO (DELETE FROM t.t WHERE t.u = old.t; INSERT INTO t.t DEFAULT VALUES);
      CREATE POLICY p ON t.t FOR SELECT USING (EXISTS (SELECT FROM t.u WHERE u.t = t.u));
      CREATE TRIGGER g BEFORE UPDATE OR DELETE ON t.t FOR EACH ROW WHEN (old.u > 0)
      EXECUTE FUNCTION suppress_redundant_updates_trigger();
      INSERT INTO t.t VALUES (1, 2, 't.e', 'INSERT INTO t.t');
      """;

  @ParameterizedTest
  @CsvSource({"t, --no-sync", "t, --quote-all-identifiers", "old, --inserts"})
  void theResultIsThatOfAlterSchema(String old, String option, @TempDir Path folder) {
    Database source = Live.empty().execute(NAMESAKES);
    if (!old.equals("t")) {
      source.execute("ALTER SCHEMA t RENAME TO " + old);
    }
    Path archive = source.dump(folder.resolve("a.dump"), option);
    Database expected = Live.empty();
    Live.restore(archive, expected).succeeded();
    expected.execute("ALTER SCHEMA " + old + " RENAME TO \"It's \"\"new\"\"\"");
    Database db = Live.empty();
    assertEquals(
        "",
        Live.restore(archive, db, "--rename-schema=" + old + "=It's \"new\"").succeeded().err());
    assertSameDump(expected.snapshot(), db.snapshot());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " -nshop -j2", " --with-dependents"})
  void aCopyBesideTheLiveSchemaNeverTouchesIt(String options) {
    Database db = Shop.after("SELECT setval('shop.tickets', 5)");
    assertSays(
        Shop.restore(db, RENAME + options).succeeded().err(),
        "warning: function copy.audit() still names schema shop",
        "skipped trigger audit on copy.orders",
        "skipped trigger indirect on copy.orders: it would reach schema shop through function"
            + " public.record()",
        "skipped foreign key shop_country_fkey on copy.shop",
        "skipped publication feed");
    assertEquals("6", db.value("SELECT nextval('shop.tickets')"));
    assertIsHarmlessCopy(db.execute("SELECT setval('shop.tickets', 20)"));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {" -nshop", " --with-dependents"})
  void aScriptMakesTheSameCopy(String options) {
    Database db = Shop.after("");
    Shop.runScript(db, RENAME + options).succeeded();
    assertIsHarmlessCopy(db);
  }

  private static void assertIsHarmlessCopy(Database db) {
    assertEquals(
        "21|21|shop.orders 1|20|rich_owner|t",
        db.value(
            """
            WITH added AS (INSERT INTO copy.orders (shop) VALUES (1) RETURNING id, ticket)
            SELECT added.*, note, count, nspowner::regrole,
              has_schema_privilege('rich_reader', 'copy', 'USAGE')
            FROM added, copy.orders o, copy.counts, pg_namespace WHERE o.id = 1 AND nspname = 'copy'
            """));
    assertEquals("1|21", db.value("SELECT what, tally FROM copy.log, copy.totals"));
    assertEquals(
        "orders_shop_fkey",
        db.value(
            "SELECT conname FROM pg_constraint WHERE contype = 'f' AND connamespace = 'copy'::regnamespace"));
    assertAsDumped(db.execute("SELECT copy.rename('changed'); DROP SCHEMA copy CASCADE"));
  }

  @Test
  void anEmptyDatabaseGetsTheWholeArchive() {
    Database db = Live.empty();
    Shop.restore(db, RENAME).succeeded();
    db.execute("INSERT INTO copy.orders (shop) VALUES (1)");
    assertEquals(
        "21|2|null",
        db.value(
            "SELECT count(*), (SELECT count(*) FROM copy.log), to_regnamespace('shop') FROM notes"));
  }

  @Test
  void publicIsCopiedIntoASchemaThatExists(@TempDir Path folder) {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE EXTENSION citext;
                CREATE TABLE writer (id serial PRIMARY KEY, name citext);
                CREATE TABLE article (writer integer REFERENCES writer);
                CREATE FUNCTION welcome() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO article VALUES (NEW.id); RETURN NEW; END';
                CREATE TRIGGER welcome AFTER INSERT ON writer FOR EACH ROW EXECUTE FUNCTION welcome();
                INSERT INTO writer (name) VALUES ('Ann');
                GRANT CREATE ON SCHEMA public TO PUBLIC
                """);
    Path archive = db.dump(folder.resolve("a.dump"));
    String before = db.execute("CREATE SCHEMA other").snapshot();
    assertSays(
        Live.restore(archive, db, "--rename-schema=public=other").succeeded().err(),
        "skipped trigger welcome on other.writer");
    assertEquals(
        "1", db.value("SELECT writer FROM other.article, other.writer WHERE name = 'ANN'"));
    db.execute(
        "INSERT INTO other.writer DEFAULT VALUES; DROP TABLE other.article, other.writer;"
            + " DROP FUNCTION other.welcome");
    assertSameDump(before, db.snapshot());
  }

  @Tag("slow")
  @Test
  void selectionsUseTheOldName() {
    Database db = Shop.after("");
    assertFails(db, RENAME + " -n copy", "matches nothing");
    assertFails(db, "--rename-schema=shpo=copy", "schema \"shpo\" not found");
    Shop.restore(
            db,
            RENAME
                + " --with-dependents -t shop.orders -t shop.log --exclude-table-data=shop.orders")
        .succeeded();
    assertEquals("0|null", db.value("SELECT count(*), to_regclass('copy.shop') FROM copy.orders"));
    Live.restore(
            Shop.dump("-a", "--inserts"), db, RENAME, "-t", "shop.orders", "--disable-triggers")
        .succeeded();
    assertEquals("20", db.value("SELECT count(*) FROM copy.orders"));
    assertAsDumped(db.execute("DROP SCHEMA copy CASCADE"));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {" --clean", " --clean --with-dependents"})
  void cleanReplacesTheCopyAlone(String options) {
    Database db = Shop.after("");
    Shop.restore(db, RENAME + options).succeeded();
    db.execute("DELETE FROM copy.orders");
    assertFails(db, RENAME + " -j2", "already exists");
    Shop.restore(db, RENAME + options).succeeded();
    assertIsHarmlessCopy(db);
  }

  @Test
  void whatAPartialArchiveDoesNotDefineIsNeverChanged(@TempDir Path folder) {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE EXTENSION citext;
                CREATE TABLE settings (id serial);
                INSERT INTO settings DEFAULT VALUES;
                ALTER EXTENSION citext ADD TABLE settings;
                UPDATE pg_extension SET extconfig = ARRAY['settings'::regclass], extcondition = '{""}'
                WHERE extname = 'citext';
                CREATE SCHEMA tools;
                CREATE FUNCTION tools.note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
                CREATE TABLE a (id integer PRIMARY KEY, parent integer REFERENCES a);
                CREATE INDEX ON a (parent);
                CREATE TRIGGER note AFTER INSERT ON a EXECUTE FUNCTION tools.note()
                """);
    String before = db.snapshot();
    Path whole = db.dump(folder.resolve("a.dump"), "-npublic");
    Path keys = db.dump(folder.resolve("b.dump"), "--section=post-data");
    String rename = "--rename-schema=public=copy";
    assertSays(
        Live.restore(whole, db, rename).succeeded().err(),
        "skipped the rows of public.settings",
        "skipped trigger note on copy.a: the archive does not have its function");
    db.execute("DROP TABLE copy.a; CREATE TABLE copy.a (LIKE a)");
    Live.restore(keys, db, rename, "-npublic").succeeded();
    assertEquals(
        "2|1",
        db.value(
            "SELECT count(*), (SELECT count(*) FROM pg_constraint WHERE confrelid = 'copy.a'::regclass)"
                + " FROM pg_indexes WHERE schemaname = 'copy'"));
    assertSameDump(before, db.execute("DROP SCHEMA copy CASCADE").snapshot());
  }

  @Test
  void whereFiltersTheCopy() {
    Database db = Shop.after("");
    Shop.restore(db, RENAME + " --with-dependents -t shop.orders --where=id<4").succeeded();
    assertEquals("3", db.value("SELECT count(*) FROM copy.orders"));
  }

  @Test
  void aFailureChangesNothing() {
    assertFails(
        Shop.after("CREATE SCHEMA copy; CREATE TABLE copy.by_words ()"), RENAME, "by_words");
  }

  @Test
  void aCopyJoinsNoLiveParentOrPublication() {
    Live.assertRefused(
        Live.copy().execute("CREATE PUBLICATION everything FOR ALL TABLES"),
        List.of("--rename-schema=public=copy"),
        "table copy.leftover would become a child of app.events_2",
        "publication everything would publish the copy");
  }

  @ParameterizedTest
  @CsvSource({
    "shop, takes OLD=NEW",
    "shop=shop, a new name of its own",
    "shop=a --rename-schema=public=a, a new name of its own",
    "shop=a --rename-schema=shop=b, two new names",
    "shop=pg_temp, system schema",
    "shop=a --merge=missing -t log, cannot be used together",
    "shop=a --resume, cannot be used together",
    "shop=a --rename-table=log=b, cannot be used together",
    "shop=public --clean, could drop live tables"
  })
  void badOptionsAreRefused(String options, String message) {
    assertSays(
        Pgleap.run("-f-", Shop.words("--rename-schema=" + options), Shop.ARCHIVE).exited(1).err(),
        message);
  }

  @Test
  void theLibraryRenamesStatisticsAndSequences() throws IOException {
    ByteArrayOutputStream script = new ByteArrayOutputStream();
    try (Archive archive = Archive.open(Shop.ARCHIVE)) {
      archive.writeScript(script, RestoreOptions.builder().renameSchema("shop", "copy").build());
    }
    String sql = script.toString(UTF_8);
    assertSays(sql, "'schemaname', 'copy'", "'attname', 'shop'", "setval('copy.tickets', 20");
    assertEquals(-1, sql.indexOf("'schemaname', 'shop'"));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"9.5", "13", "18"})
  void theRichDatabaseGetsACopy(String version, @TempDir Path folder) {
    try (Server server = Server.builder().version(version).start()) {
      Database db = server.newDatabase().load("rich");
      Path archive = db.dump(folder.resolve("a.dump"));
      String before = db.snapshot();
      Live.restore(archive, db, "--rename-schema=sales=copy").succeeded();
      assertEquals("40", db.value("SELECT sum(count) FROM copy.order_counts"));
      assertSameDump(before, db.execute("DROP SCHEMA copy CASCADE").snapshot());
    }
  }
}
