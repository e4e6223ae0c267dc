package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The TRUNCATE that freezing takes reaches nobody else, and the checks for it cost no rows. */
class FreezeCheckTest {
  private static final String WAS_TRUNCATED =
      "SELECT relfilenode <> oid FROM pg_class WHERE relname = 't'";

  private static Server server;
  private static Path archive;

  private final Database target = server.newDatabase();

  @BeforeAll
  static void dump() {
    server = Server.builder().set("wal_level", "logical").start();
    archive =
        server
            .newDatabase()
            .execute("CREATE ROLE app LOGIN")
            .execute("CREATE TABLE t AS SELECT md5(n::text) FROM generate_series(1, 1000) n")
            .dump(Scratch.folder().resolve("a"));
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void dropSlots() {
    target.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
  }

  @Test
  void aLogicalSlotSeesOnlyInserts() {
    target.execute("SELECT pg_create_logical_replication_slot('s', 'test_decoding')");
    Pgleap.run("-d", target.conninfo(), archive).succeeded();
    assertThat(
            target.value(
                "SELECT count(*) FILTER (WHERE data LIKE '%INSERT%'), count(*) FILTER (WHERE data LIKE '%TRUNCATE%')"
                    + " FROM pg_logical_slot_get_changes('s', NULL, NULL)"))
        .isEqualTo("1000|0");
  }

  @Test
  void aSlotOfAnotherDatabaseIsNoObstacle() {
    server.newDatabase().execute("SELECT pg_create_logical_replication_slot('s', 'test_decoding')");
    Pgleap.run("-d", target.conninfo(), archive).succeeded();
    assertThat(target.value(WAS_TRUNCATED)).isEqualTo("t");
  }

  @Test
  void aStandbyMayHaveSlotsOfItsOwn() {
    target.execute("SELECT pg_create_physical_replication_slot('standby')");
    Pgleap.run("-d", target.conninfo(), archive).succeeded();
    assertThat(target.value(WAS_TRUNCATED)).isEqualTo("f");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pg_publication",
        "pg_replication_slots",
        "pg_roles, pg_class",
        "FUNCTION pg_relation_size(regclass)"
      })
  void aCheckThatIsRefusedOnlyRulesOutFreezing(String hidden) {
    for (String option : List.of("-j1", "-1", "--transaction-size=5", "--resume")) {
      Database database = server.newDatabase("OWNER app");
      database.execute("REVOKE ALL ON " + hidden + " FROM PUBLIC");
      var result = Pgleap.run(option, "-O", "-d", database.conninfo() + " user=app", archive);
      if (option.equals("--resume") && hidden.contains("pg_class")) {
        assertThat(result.exited(1).err()).contains("--resume needs to read pg_class");
        assertThat(database.query(WAS_TRUNCATED)).isEmpty();
      } else {
        result.succeeded();
        assertThat(database.value("SELECT count(*) FROM t")).as(option).isEqualTo("1000");
        assertThat(database.value(WAS_TRUNCATED)).as(option).isEqualTo("f");
      }
    }
  }
}
