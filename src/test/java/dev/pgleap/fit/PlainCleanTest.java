package dev.pgleap.fit;

import static dev.pgleap.fit.Trial.assertSays;
import static dev.pgleap.fit.Trial.database;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a plain {@code --clean} makes of the target that it finds. */
class PlainCleanTest {
  private static final String SHOP =
      """
      CREATE TYPE mood AS ENUM ('calm');
      CREATE TABLE "cust'om""er" (id serial PRIMARY KEY, name text, mood mood);
      CREATE TABLE bill (customer int);
      CREATE VIEW a_summary AS SELECT 1 AS n;
      INSERT INTO "cust'om""er" (name) VALUES ('Ada');
      INSERT INTO bill VALUES (1);
      """;

  @TempDir Path folder;

  @Test
  void partitionsAreSeededAgainAndAgain() {
    Trial trial =
        Trial.of(
            folder,
            """
            CREATE TABLE meter (id int, zone int, PRIMARY KEY (id, zone)) PARTITION BY LIST (zone);
            CREATE TABLE a_north PARTITION OF meter FOR VALUES IN (1);
            CREATE TABLE z_south PARTITION OF meter FOR VALUES IN (2) PARTITION BY HASH (id);
            CREATE TABLE z_all PARTITION OF z_south FOR VALUES WITH (MODULUS 1, REMAINDER 0);
            CREATE INDEX ON meter (zone);
            CREATE TABLE visit (id int, zone int, FOREIGN KEY (id, zone) REFERENCES meter);
            CREATE VIEW zones AS SELECT id, zone FROM meter GROUP BY id, zone;
            INSERT INTO meter VALUES (1, 1), (2, 2);
            """);
    Database target = database("");
    for (String options :
        List.of("-c --if-exists -1", "-c -1", "-c -j2", "-c --resume", "-c --section=post-data")) {
      assertEquals("", trial.restore(target, options).succeeded().err(), options);
    }
    trial.assertRestored(target);
  }

  @Test
  void aPartitionsOwnKeyUnderAPlainIndexGoesToo() {
    String sql =
        """
        CREATE TABLE meter (zone int NOT NULL) PARTITION BY LIST (zone);
        CREATE TABLE north PARTITION OF meter (PRIMARY KEY (zone)) FOR VALUES IN (1);
        CREATE UNIQUE INDEX ON meter (zone);
        """;
    Trial trial = Trial.of(folder, sql);
    Database target = database(sql + "INSERT INTO meter VALUES (1)");
    trial.restore(target, "-c -1").succeeded();
    trial.assertRestored(target);
  }

  @Test
  void aResumedRunDoesNotMakeTheDropsThatTheFirstOneLeftOut() {
    String sql =
        """
        CREATE TABLE meter (zone int PRIMARY KEY) PARTITION BY LIST (zone);
        CREATE TABLE a_north PARTITION OF meter FOR VALUES IN (1);
        CREATE TABLE z_gate (n int CHECK (current_setting('gate.shut', true) IS DISTINCT FROM 'yes'));
        INSERT INTO meter VALUES (1); INSERT INTO z_gate VALUES (1);
        """;
    Trial trial = Trial.of(folder, sql);
    Database target = database(sql + "CREATE VIEW newer AS TABLE meter");
    target.execute("ALTER DATABASE " + target.name() + " SET gate.shut = 'yes'");
    assertSays(trial.restore(target, "-c --discard-newer --resume -e").exited(1), "z_gate");
    target.execute("ALTER DATABASE " + target.name() + " RESET ALL");
    assertSays(trial.restore(target, "-c --discard-newer --resume -e").succeeded(), "resuming");
    trial.assertRestored(target);
  }

  @Test
  void partsThatDifferGoWithTheirTable() {
    Trial trial = Trial.of(folder, SHOP);
    Database target =
        database(
            """
            CREATE TYPE mood AS ENUM ('calm');
            CREATE TABLE "cust'om""er" (id int GENERATED ALWAYS AS IDENTITY, name text);
            CREATE TABLE bill (customer int);
            CREATE VIEW a_summary AS SELECT count(*) AS n FROM "cust'om""er";
            """);
    assertEquals("", trial.restore(target, "-c -1").succeeded().err());
    trial.assertRestored(target);
  }

  @Test
  void newerObjectsInTheWayAreNamedAndOnlyDroppedOnRequest() {
    Trial trial = Trial.of(folder, SHOP);
    Database target =
        database(
            SHOP
                + """
                UPDATE "cust'om""er" SET name = 'edited';
                CREATE VIEW bills AS SELECT * FROM bill;
                CREATE MATERIALIZED VIEW "on ""top" AS SELECT * FROM bills;
                CREATE INDEX ON "on ""top" (customer);
                CREATE FUNCTION due(bill) RETURNS int LANGUAGE sql AS 'SELECT 1';
                ALTER TABLE bill ADD CONSTRAINT payer FOREIGN KEY (customer) REFERENCES "cust'om""er";
                CREATE TABLE review (customer int CONSTRAINT author REFERENCES "cust'om""er");
                INSERT INTO review VALUES (1);
                """);
    String[] newer = {
      "view public.bills",
      "materialized view public.\"on \"\"top\"",
      "function public.due(public.bill)",
      "foreign key payer on public.bill",
      "foreign key author on public.review",
      "--discard-newer"
    };
    String before = target.snapshot();
    assertSays(trial.restore(target, "-c --if-exists").exited(1), newer);
    assertEquals(before, target.snapshot());

    Result discarded = trial.restore(target, "-c --discard-newer").succeeded();
    assertSays(discarded, newer);
    assertEquals(5, discarded.err().lines().count(), discarded.err());
    assertEquals("1", target.value("SELECT count(*) FROM review"));
    trial.assertRestored(target.execute("DROP TABLE review"));
  }

  @Test
  void anotherTableIsNeverChangedBeyondItsForeignKey() {
    Trial trial = Trial.of(folder, SHOP);
    Database target =
        database(
            SHOP
                + """
                CREATE TABLE diary (mood mood);
                CREATE TABLE refund () INHERITS (bill);
                CREATE VIEW bills AS SELECT * FROM bill;
                CREATE TABLE copies (copy bills);
                """);
    String before = target.snapshot();
    assertSays(
        trial.restore(target, "-c --discard-newer").exited(1),
        "table public.diary depends",
        "table public.refund depends",
        "table public.copies depends");
    assertEquals(before, target.snapshot());
  }

  @Test
  void aSchemaOrExtensionThatNewerTablesNeedStays() {
    String sql =
        """
        CREATE SCHEMA app; CREATE SCHEMA tools; CREATE SCHEMA plain;
        CREATE EXTENSION citext SCHEMA tools;
        CREATE TABLE app.tag (label tools.citext); INSERT INTO app.tag VALUES ('red');
        """;
    Trial trial = Trial.of(folder, sql);
    Database target = database(sql + "CREATE TABLE app.newer (label tools.citext)");
    Result result = trial.restore(target, "-c -1").succeeded();
    assertSays(result, "schema app is not", "schema tools is not", "extension citext is not");
    assertFalse(result.err().contains("plain"), result.err());
    target.execute("DROP TABLE app.newer");
    assertEquals("", trial.restore(target, "-c -1").succeeded().err());
    trial.assertRestored(target);
  }

  @Test
  void aViewOfTheArchiveThatIsNotSelectedBlocksToo() {
    String sql = SHOP + "CREATE VIEW bills AS SELECT * FROM bill";
    Database target = database(sql);
    assertSays(
        Trial.of(folder, sql).restore(target, "-c -t bill").exited(1),
        "view public.bills",
        "--with-dependents");
    assertEquals("1", target.value("SELECT count(*) FROM bill"));
  }

  @Test
  @Tag("slow")
  void theOldestServerAnswersTheQueries() {
    try (Server old = Server.builder().version("9.5").start()) {
      Trial trial = Trial.of(folder, old.newDatabase().execute(SHOP));
      Database target = old.newDatabase();
      trial.restore(target, "").succeeded();
      target.execute("CREATE VIEW bills AS SELECT * FROM bill");
      assertSays(trial.restore(target, "-c").exited(1), "view public.bills");
      trial.restore(target, "-c --discard-newer").succeeded();
      target.execute("TRUNCATE \"cust'om\"\"er\" RESTART IDENTITY");
      assertSays(trial.restore(target, "-a -t cust'om\"er").succeeded(), "is behind");
    }
  }
}
