package dev.pgleap.fit;

import static dev.pgleap.fit.Trial.assertSays;
import static dev.pgleap.fit.Trial.database;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows that need other tables' rows to be there first. */
class LoadOrderTest {
  /** By name, each table comes before the one that it needs. */
  private static final String KEYS =
      """
      CREATE TABLE shelf (id int PRIMARY KEY, above int REFERENCES shelf) PARTITION BY HASH (id);
      CREATE TABLE shelf_0 PARTITION OF shelf FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE shelf_1 PARTITION OF shelf FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      CREATE TABLE box (id int PRIMARY KEY, shelf int REFERENCES shelf, lid int) PARTITION BY LIST (id);
      CREATE TABLE box_all PARTITION OF box DEFAULT;
      CREATE TABLE lid (id int PRIMARY KEY, box int REFERENCES box);
      ALTER TABLE box ADD FOREIGN KEY (lid) REFERENCES lid;
      CREATE TABLE apple (lid int REFERENCES lid);
      """;

  private static final String KEYED_ROWS =
      """
      INSERT INTO shelf SELECT generate_series(1, 5000);
      INSERT INTO box VALUES (1, 5000), (2, 4999), (3, 4998);
      INSERT INTO lid VALUES (1, 1);
      INSERT INTO apple VALUES (1);
      """;

  private static final String CHECKS =
      """
      CREATE TABLE zone (code text);
      CREATE FUNCTION is_zone(text) RETURNS boolean LANGUAGE sql
        AS 'SELECT $1 IN (SELECT code FROM public.zone)';
      CREATE DOMAIN zone_code AS text CHECK (is_zone(VALUE));
      CREATE TABLE depot (zone zone_code PRIMARY KEY);
      CREATE TABLE address (zone text CHECK (is_zone(zone)));
      CREATE TABLE parcel (depot text REFERENCES depot);
      """;

  private static final String CHECKED_ROWS =
      """
      INSERT INTO zone VALUES ('north');
      INSERT INTO depot VALUES ('north');
      INSERT INTO address VALUES ('north');
      INSERT INTO parcel VALUES ('north');
      """;

  @TempDir Path folder;

  @Test
  void rowsFollowTheKeysOfTheTarget() {
    Trial trial = Trial.of(folder, KEYS + KEYED_ROWS);
    for (String options : List.of("-a", "-a -j3", "-a -1 pipe", "-a -j2 pipe", "-a --resume")) {
      Database target = database(KEYS);
      trial.restore(target, options).succeeded();
      assertEquals("1", target.value("SELECT count(*) FROM apple"), options);
    }
  }

  /** An event trigger stands in for the script of an extension that has tables. */
  @Test
  void jobsLoadAnExtensionsTablesInTheArchivesOrder() {
    String tables =
        """
        CREATE TABLE public.net (id int PRIMARY KEY);
        CREATE TABLE public.layer (net int REFERENCES public.net);
        """;
    Trial trial =
        Trial.of(
            folder,
            tables
                + """
                INSERT INTO net SELECT generate_series(1, 100000); INSERT INTO layer VALUES (100000);
                CREATE EXTENSION citext;
                ALTER EXTENSION citext ADD TABLE net; ALTER EXTENSION citext ADD TABLE layer;
                UPDATE pg_extension SET extcondition = ARRAY['', ''],
                  extconfig = ARRAY['net'::regclass, 'layer'] WHERE extname = 'citext';
                """);
    Database target =
        database(
            """
            CREATE FUNCTION install() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN %s END$$;
            CREATE EVENT TRIGGER install ON ddl_command_end WHEN TAG IN ('CREATE EXTENSION')
              EXECUTE FUNCTION install();
            """
                .formatted(tables));
    trial.restore(target, "-j3").succeeded();
    assertEquals("1", target.value("SELECT count(*) FROM layer"));
  }

  @Test
  void aListKeepsItsOrder() throws IOException {
    Trial trial = Trial.of(folder, KEYS + KEYED_ROWS);
    Path list = Files.write(folder.resolve("list"), Pgleap.run("-l", trial.archive()).bytes());
    assertSays(
        trial.restore(database(KEYS), "-a -e -L " + list).exited(1),
        "COPY failed for table \"apple\"");
  }

  @Test
  void aTableWhoseCheckReadsALaterOneWaitsForIt() {
    Trial trial = Trial.of(folder, CHECKS + CHECKED_ROWS);
    for (String options : List.of("", "-j2", "-1", "-e", "pipe", "-j2 pipe", "--resume", "-a")) {
      Database target = database(options.equals("-a") ? CHECKS : "");
      assertEquals("", trial.restore(target, options).succeeded().err(), options);
      assertEquals("1", target.value("SELECT count(*) FROM address, depot, parcel"), options);
    }
    Trial inserts = Trial.of(folder, trial.source(), "--inserts");
    Database target = database("");
    inserts.restore(target, "").succeeded();
    inserts.assertRestored(target);
  }

  @Test
  void tablesThatReadEachOtherInAChainAllArrive() {
    Trial trial =
        Trial.of(
            folder,
            CHECKS
                + CHECKED_ROWS
                + """
                CREATE FUNCTION is_depot(text) RETURNS boolean LANGUAGE sql
                  AS 'SELECT $1 IN (SELECT zone FROM public.depot)';
                CREATE TABLE agent (depot text CHECK (is_depot(depot)));
                INSERT INTO agent VALUES ('north');
                """);
    Database target = database("");
    trial.restore(target, "").succeeded();
    trial.assertRestored(target);
  }

  @Test
  void aCheckThatKeepsFailingIsOneErrorForEachTable() {
    Trial trial = Trial.of(folder, CHECKS + CHECKED_ROWS + "DELETE FROM zone; DELETE FROM parcel");
    for (String options : List.of("", "-j2", "pipe")) {
      Result result = trial.restore(database(""), options).exited(1);
      assertEquals(2, result.err().lines().filter(line -> line.contains("COPY failed")).count());
    }
  }
}
