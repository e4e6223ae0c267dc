package dev.pgleap.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Other tests prove nothing unless these hold. */
class HarnessTest {
  @Test
  void snapshotsIgnoreRowOrderButNotRows() {
    Database one = Server.shared().newDatabase().execute("CREATE TABLE t AS VALUES (1), (2)");
    Database other = Server.shared().newDatabase().execute("CREATE TABLE t AS VALUES (2), (1)");
    assertThat(one.snapshot()).isEqualTo(other.snapshot());

    other.execute("INSERT INTO t VALUES (2)");
    assertThat(one.snapshot()).isNotEqualTo(other.snapshot());
  }

  @Test
  void aCrashIsRealAndAClosedServerLeavesNothing() {
    Server server = Server.builder().start();
    try (server) {
      Database database = server.newDatabase();
      database.execute("CREATE TABLE kept AS SELECT 1; CREATE UNLOGGED TABLE lost AS SELECT 1");
      server.crash();
      server.start();
      assertThat(database.query("TABLE kept UNION ALL TABLE lost")).containsExactly("1");
    }
    assertThat(server.socketFolder()).doesNotExist();
    assertThat(server.database("postgres").psql("-cSELECT").run().err()).contains("refused");
  }
}
