package dev.pgleap.adapt;

import static dev.pgleap.adapt.Dump.ODD;
import static dev.pgleap.adapt.Dump.assertSaysOnce;
import static dev.pgleap.adapt.Dump.database;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokenKeysTest {
  private static final String CYCLE =
      """
      CREATE TABLE zone (id int PRIMARY KEY);
      CREATE TABLE team (id int PRIMARY KEY, captain int, zone int REFERENCES zone);
      CREATE TABLE %1$s (id int PRIMARY KEY, team int REFERENCES team) PARTITION BY LIST (id);
      CREATE TABLE part PARTITION OF %1$s DEFAULT;
      CREATE TABLE award (team int REFERENCES team);
      ALTER TABLE team ADD CONSTRAINT %1$s FOREIGN KEY (captain) REFERENCES %1$s ON DELETE SET NULL;
      COMMENT ON CONSTRAINT %1$s ON team IS 'it''s kept';
      """
          .formatted(ODD);

  private static final String ROWS =
      """
      SET session_replication_role = replica;
      INSERT INTO zone VALUES (1);
      INSERT INTO team VALUES (1, 1, 1);
      INSERT INTO part VALUES (1, 1);
      INSERT INTO award VALUES (1);
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "-j2", "--resume"})
  void aKeyThatOrphansBreakIsNotValidAndTheQueryFindsThem(String options) throws IOException {
    Database source =
        database(
            """
            CREATE TABLE writer (a int, b int, PRIMARY KEY (a, b));
            CREATE TABLE %1$s (id int, a int, %1$s int, FOREIGN KEY (a, %1$s) REFERENCES writer);
            INSERT INTO writer VALUES (1, 2);
            SET session_replication_role = replica;
            INSERT INTO %1$s VALUES (1, 1, 2), (2, 2, 1), (3, 7, NULL), (4, 1, 8);
            """
                .formatted(ODD));
    Database target = database("");

    Result result = Dump.of(folder, source).adapt(target, options).succeeded();

    assertEquals("f", target.value("SELECT convalidated FROM pg_constraint WHERE contype = 'f'"));
    assertSaysOnce(result, "as NOT VALID");
    String query = result.err().split("find them with: ", 2)[1].split(";\n", 2)[0];
    assertEquals(List.of("2", "4"), target.query("SELECT id FROM (" + query + ") o ORDER BY 1"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "--disable-triggers", "-1", "--transaction-size=2", "-j2 --resume", "pipe"})
  void theOwnerLoadsACycle(String options) throws IOException {
    Database source = database(CYCLE + ROWS);
    Database target = ownedByTenant();

    Dump dump = Dump.of(folder, source);
    dump.adaptAsTenant(target, "--dry-run -a " + options).succeeded();

    Result result = dump.adaptAsTenant(target, "-a " + options).succeeded();

    assertEquals(source.snapshot("-O", "-x"), target.snapshot("-O", "-x"));
    assertSaysOnce(result, "dropping foreign key " + ODD + " on public.team");
  }

  @Test
  void aCycleThatFailsKeepsItsKeysAndGetsNoRows() throws IOException {
    Database target = ownedByTenant();
    String before = target.snapshot();

    Dump.of(folder, database(CYCLE + ROWS + "UPDATE team SET captain = 9"))
        .adaptAsTenant(target, "-a")
        .exited(1);

    assertEquals(before, target.snapshot());
  }

  private static Database ownedByTenant() {
    return Dump.givenToTenant(database("")).execute("SET ROLE adapt_tenant;" + CYCLE);
  }
}
