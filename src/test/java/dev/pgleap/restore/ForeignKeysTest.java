package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Foreign keys that are added NOT VALID and validated side by side. */
class ForeignKeysTest {
  /** The tables are too large for their keys to go into a batch. */
  private static final String STAR =
      """
      CREATE TABLE hub AS SELECT n AS id FROM generate_series(1, 100) n;
      ALTER TABLE hub ADD PRIMARY KEY (id);
      CREATE TABLE "one's" AS SELECT 1 + n % 100 AS hub, repeat('x', 99) FROM generate_series(1, 4000) n;
      CREATE TABLE two AS TABLE "one's";
      ALTER TABLE "one's" ADD CONSTRAINT "to ""hub""\" FOREIGN KEY (hub) REFERENCES hub DEFERRABLE;
      ALTER TABLE two ADD CONSTRAINT key FOREIGN KEY (hub) REFERENCES hub ON DELETE CASCADE;
      COMMENT ON CONSTRAINT key ON two IS 'kept';
      """;

  private static final String PARTITIONED_AND_UNCHECKED =
      """
      CREATE TABLE parts (LIKE two) PARTITION BY HASH (hub);
      CREATE TABLE part PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0);
      INSERT INTO parts TABLE two;
      ALTER TABLE parts ADD FOREIGN KEY (hub) REFERENCES hub;
      ALTER TABLE two ADD CONSTRAINT unchecked FOREIGN KEY (hub) REFERENCES hub NOT VALID;
      """;

  /** Holds each validation, with its locks, for as long as the gate is shut. */
  private static final String HOLD_VALIDATIONS =
      Gate.FUNCTION
          + """
          CREATE FUNCTION hold() RETURNS event_trigger LANGUAGE plpgsql AS
            $$BEGIN IF current_query() LIKE '%VALIDATE%' THEN PERFORM public.gate('keys', 0); END IF; END$$;
          CREATE EVENT TRIGGER hold ON ddl_command_end EXECUTE FUNCTION hold();
          """;

  private static final String HELD =
      " FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
  private static final String KEYS =
      "SELECT conrelid::regclass::text, conname, convalidated FROM pg_constraint WHERE contype = 'f' ORDER BY 1, 2";

  private final Server server = Server.shared();
  private final Database source = server.newDatabase().execute(STAR);
  private final Database target = server.newDatabase();

  @TempDir Path folder;

  @Test
  void keysToOneTableAreValidatedAtOnceAndResumed() {
    Path archive = source.dump(folder.resolve("a"));
    target.execute(HOLD_VALIDATIONS);
    try (Gate unused = new Gate(server, "keys");
        Running restore =
            Pgleap.command("-j2", "--resume", "-d", target.conninfo(), archive).start()) {
      target.await("count(*) = 2" + HELD);
      restore.signal("TERM");
      restore.await().exited(1);
    }
    assertThat(target.query(KEYS)).hasSize(2).allMatch(key -> key.endsWith("|f"));
    Pgleap.run("--resume", "-d", target.conninfo(), archive).succeeded();
    assertThat(target.query(KEYS)).isEqualTo(source.query(KEYS));
  }

  @Test
  void aStopNamesTheKeysThatItLeavesUnchecked() {
    Path archive = source.dump(folder.resolve("a"));
    target.execute(HOLD_VALIDATIONS);
    try (Gate unused = new Gate(server, "keys");
        Running restore = Pgleap.command("-j2", "-d", target.conninfo(), archive).start()) {
      target.await("count(*) = 2" + HELD);
      restore.signal("TERM");
      assertThat(restore.await().exited(1).err())
          .contains("ALTER TABLE public.two VALIDATE CONSTRAINT key;");
    }
  }

  @Test
  void endsAsPgRestoreDoesWhenAKeyFails() {
    source.execute(
        PARTITIONED_AND_UNCHECKED
            + "SET session_replication_role = replica; INSERT INTO two VALUES (0)");
    Path archive = source.dump(folder.resolve("a"));
    Database judged = server.newDatabase();
    String theirs =
        Postgres.current()
            .command("pg_restore", "-j3", "-d", judged.conninfo(), archive)
            .run()
            .exited(1)
            .err();
    assertThat(Pgleap.run("-j3", "-d", target.conninfo(), archive).exited(1).err())
        .contains("violates foreign key constraint \"key\"")
        .contains(theirs.substring(theirs.indexOf("errors ignored on restore")));
    assertThat(target.snapshot()).isEqualTo(judged.snapshot());
    assertThat(target.query(KEYS)).isEqualTo(judged.query(KEYS));
  }

  @Test
  void aTemporalKeyWhosePeriodIsNotCoveredFails() {
    source.execute(
        """
        CREATE TABLE offers (id int4range, period int4range, PRIMARY KEY (id, period WITHOUT OVERLAPS));
        INSERT INTO offers VALUES ('[1,2)', '[10,20)');
        CREATE TABLE uses AS SELECT offers.*, two.* FROM offers, two;
        ALTER TABLE uses ADD CONSTRAINT covered FOREIGN KEY (id, PERIOD period) REFERENCES offers;
        SET session_replication_role = replica;
        INSERT INTO uses VALUES ('[1,2)', '[15,25)');
        """);
    Path archive = source.dump(folder.resolve("a"));
    assertThat(Pgleap.run("-j2", "-d", target.conninfo(), archive).exited(1).err())
        .contains("violates foreign key constraint \"covered\"");
    assertThat(target.query(KEYS)).hasSize(2);
  }

  @Test
  void tablesMayReferToThemselvesAndToEachOther() {
    source.execute(
        """
        CREATE TABLE a AS SELECT n AS id, n AS period, repeat('x', 99) FROM generate_series(1, 4000) n;
        CREATE TABLE b AS TABLE a;
        ALTER TABLE a ADD PRIMARY KEY (id, period);
        ALTER TABLE b ADD PRIMARY KEY (id, period);
        ALTER TABLE a ADD FOREIGN KEY (id, period) REFERENCES b, ADD FOREIGN KEY (period, id) REFERENCES a;
        ALTER TABLE b ADD FOREIGN KEY (id, period) REFERENCES a, ADD FOREIGN KEY (period, id) REFERENCES b;
        """);
    Path archive = source.dump(folder.resolve("a"));
    Pgleap.run("-j4", "-d", target.conninfo(), archive).succeeded();
    assertThat(target.query(KEYS)).isEqualTo(source.query(KEYS));
    assertThat(Pgleap.run("--no-validate", "-f-", archive).succeeded().err().lines()).hasSize(6);
  }

  @Test
  void noValidatePrintsWhatCompletesTheRestore() {
    Path archive = source.execute(PARTITIONED_AND_UNCHECKED).dump(folder.resolve("a"));
    String printed =
        Pgleap.run("--no-validate", "-j2", "-d", target.conninfo(), archive).succeeded().err();
    assertThat(target.query(KEYS)).hasSize(5).allMatch(key -> key.endsWith("|f"));
    target.execute(printed.replace("pgleap: run later: ", ""));
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }
}
