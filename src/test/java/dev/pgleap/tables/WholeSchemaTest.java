package dev.pgleap.tables;

import static dev.pgleap.tables.Live.assertSameDump;
import static dev.pgleap.tables.Live.assertSays;
import static dev.pgleap.tables.Shop.assertAsDumped;
import static dev.pgleap.tables.Shop.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WholeSchemaTest {
  private static final String DROP = "DROP SCHEMA shop CASCADE;";
  private static final String WHOLE = "-n shop --with-dependents";
  private static final String UNDO = WHOLE + " --undo-cascade";

  /** Parts of another table stop any replacement. */
  private static final String UNTIE = "DROP POLICY known ON refunds; DROP RULE mark ON refunds;";

  @ParameterizedTest
  @ValueSource(strings = {DROP, DROP + "CREATE SCHEMA shop"})
  void aDroppedSchemaComesBack(String accident) {
    Database db = Shop.after(accident);
    assertEquals("", Shop.restore(db, UNDO).succeeded().err());
    assertAsDumped(db);
  }

  @Tag("slow")
  @Test
  void aScriptDoesTheSame() {
    Database db = Shop.after(DROP);
    assertEquals("", Shop.runScript(db, UNDO).succeeded().err());
    assertAsDumped(db);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CREATE SCHEMA public"})
  void publicComesBackAsANewDatabaseHasIt(String repair, @TempDir Path folder) {
    Database db = Live.empty().execute("CREATE EXTENSION citext").load("small");
    Path archive = db.dump(folder.resolve("a.dump"));
    String before = db.snapshot();
    db.execute("DROP SCHEMA public CASCADE;" + repair);
    assertEquals("", Live.restore(archive, db, "-npublic", "--with-dependents").succeeded().err());
    assertSameDump(before, db.snapshot());
    Live.restore(archive, db, "-npublic", "--with-dependents", "--clean").succeeded();
    assertSameDump(before, db.snapshot());
  }

  @Test
  void anotherDatabaseGetsWhatTheSchemaNeeds() {
    Database db = Live.empty();
    assertSays(
        Shop.restore(db, WHOLE + " -j2").succeeded().err(),
        "skipped foreign key shop_country_fkey on shop.shop: the target has no public.countries",
        "skipped publication feed of schema shop",
        "skipped view public.notes");
    assertEquals(
        "20|north|null",
        db.value("SELECT count, region, to_regclass('countries') FROM shop.counts, shop.shop"));
  }

  @Tag("slow")
  @Test
  void aLiveSchemaAndAnUnknownOneAreRefused() {
    Database db = Shop.after("");
    assertFails(db, WHOLE, "schema shop already exists, with", "add --clean");
    assertFails(db, "-n shpo --with-dependents", "schema \"shpo\" not found", "names are shop");
    assertFails(db, WHOLE + " -N shop", "matches nothing");
    assertFails(db, UNDO + " --clean", "policy known on public.refunds");
  }

  @Test
  void cleanReplacesItAndKeepsSequencesFromGoingBack() {
    Database db =
        Shop.after(
            UNTIE
                + """
                SELECT setval('shop.tickets', 90), setval('shop.orders_id_seq', 80);
                UPDATE shop.orders SET note = 'damaged';
                DROP VIEW shop.totals
                """);
    assertFails(db, WHOLE + " --clean", "would drop view public.notes", "add --undo-cascade");
    assertEquals("", Shop.restore(db, UNDO + " --clean").succeeded().err());
    assertEquals(
        "91|81", db.value("SELECT nextval('shop.tickets'), nextval('shop.orders_id_seq')"));
    assertAsDumped(
        db.execute("SELECT setval('shop.tickets', 20), setval('shop.orders_id_seq', 20)"));
  }

  @Test
  void whatARestoreAloneRespellsIsNotNewer(@TempDir Path folder) {
    Database db =
        Live.empty()
            .execute(
                """
                CREATE DOMAIN grade AS varchar CHECK (VALUE IN ('a', 'b'));
                CREATE FUNCTION passes(g varchar) RETURNS boolean RETURN g IN ('a', 'b')
                """);
    Path archive = db.dump(folder.resolve("a.dump"));
    assertEquals("", Live.restore(archive, db, "-cnpublic", "--with-dependents").succeeded().err());
  }

  @Test
  void cleanNamesWhatIsNewerAndDropsItOnlyIfAsked() {
    Database db =
        Shop.after(
            UNTIE
                + """
                CREATE TABLE shop.newer ();
                CREATE VIEW shop.fresh AS SELECT 1;
                CREATE SEQUENCE shop.numbers;
                CREATE FUNCTION shop.added() RETURNS integer RETURN 1;
                CREATE OR REPLACE FUNCTION shop.audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
                CREATE OR REPLACE FUNCTION label(o shop.orders) RETURNS text RETURN 'changed';
                ALTER TYPE shop.state ADD VALUE 'lost';
                REVOKE USAGE ON SCHEMA shop FROM rich_reader;
                ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT USAGE ON SEQUENCES TO PUBLIC;
                ALTER PUBLICATION feed DROP TABLES IN SCHEMA shop;
                COMMENT ON SCHEMA shop IS 'newer'
                """);
    assertFails(
        db,
        UNDO + " --clean",
        "drop table shop.newer",
        "drop view shop.fresh",
        "drop sequence shop.numbers",
        "drop function shop.added()",
        "change function shop.audit()",
        "change function public.label(shop.orders)",
        "change type shop.state",
        "grant USAGE on schema shop to rich_reader",
        "drop default acl",
        "bring back publication namespace",
        "change the comment of schema shop");
    Shop.restore(db, UNDO + " --clean --discard-newer").succeeded();
    assertAsDumped(db);
  }

  @Test
  void aFailureChangesNothing() {
    String orphan = "INSERT INTO refunds VALUES (21, 'of a newer order');";
    assertFails(Shop.after(DROP + orphan), WHOLE, "refunds_order_id_fkey");
    assertFails(
        Shop.after(UNTIE + "INSERT INTO shop.orders (id) VALUES (21);" + orphan),
        UNDO + " --clean",
        "refunds_order_id_fkey");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"13", "18"})
  void eachSchemaOfTheRichDatabaseComesBack(String version, @TempDir Path folder) {
    try (Server server = Server.builder().version(version).start()) {
      Database db = server.newDatabase().load("rich");
      Path archive = db.dump(folder.resolve("a.dump"));
      String before = db.snapshot();
      db.execute("DROP SCHEMA \"Odd Schema\" CASCADE");
      Live.restore(archive, db, "-n", "Odd Schema", "--with-dependents").succeeded();
      Live.restore(archive, db, "-n", "Odd Schema", "--with-dependents", "--clean").succeeded();
      assertSameDump(before, db.snapshot());
    }
  }
}
