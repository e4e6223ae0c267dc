package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches change the number of transactions, and nothing that pg_restore's user could see. */
class BatchTest {
  private static Path archive;

  @BeforeAll
  static void dumpManyTables() {
    Database source = Server.shared().newDatabase();
    source
        .psql("-vtables=60", "-f", Fixtures.ROOT.resolve("fixtures/bench/many.sql"))
        .run()
        .succeeded();
    archive = source.dump(Scratch.folder().resolve("many.dump"));
  }

  @Test
  void smallEntriesShareTransactions() {
    Database target = Server.shared().newDatabase();
    Pgleap.run("-d", target.conninfo(), archive).succeeded();
    assertThat(
            Integer.parseInt(
                target.value(
                    "SELECT count(DISTINCT xmin::text) FROM pg_description WHERE description LIKE 'table __'")))
        .isBetween(2, 6);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-j1",
        "-j3",
        "-e",
        "--no-data-for-failed-tables",
        "--use-set-session-authorization",
        "--resume"
      })
  void anErrorInABatchHasPgRestoresOutcome(String option) {
    String inTheWay = "CREATE VIEW t17 AS SELECT 1 AS id WHERE false; CREATE SEQUENCE t40_name_idx";
    Database ours = Server.shared().newDatabase().execute(inTheWay);
    Database theirs = Server.shared().newDatabase().execute(inTheWay);
    Result judge =
        Postgres.pgRestore(option.replace("--resume", "-j1"), "-d", theirs.conninfo(), archive)
            .exited(1);
    Result result = Pgleap.run(option, "-d", ours.conninfo(), archive).exited(1);
    assertThat(result.err().replace("pgleap:", "pg_restore:").lines())
        .filteredOn(line -> !line.startsWith("pg_restore: hint: "))
        .containsExactlyInAnyOrderElementsOf(judge.err().lines().toList());
    assertThat(ours.snapshot()).isEqualTo(theirs.snapshot());
  }

  @Test
  void aFailedInsertCostsOnlyItsOwnRow() {
    String table = "CREATE TABLE tags (name text CHECK (name <> 'gift'))";
    Database target = Server.shared().newDatabase().execute(table);
    Result result =
        Pgleap.run(
            "-a", "-t", "tags", "-d", target.conninfo(), Fixtures.archive("small-inserts.dump"));
    assertThat(result.exited(1).err())
        .contains("Command was: INSERT INTO")
        .endsWith("errors ignored on restore: 1\n");
    assertThat(target.query("TABLE tags")).containsExactly("urgent");
  }
}
