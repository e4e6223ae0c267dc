package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever was written to an unlogged table between two runs, it ends with the archive's rows. */
class UnloggedResumeTest {
  private static final String ROWS = "SELECT id, note FROM cache ORDER BY id";

  private static Server server;
  private static Path archive;
  private static String expected;

  private final Database target = server.newDatabase();

  @BeforeAll
  static void dump() {
    server = Server.builder().start();
    Database source =
        server
            .newDatabase()
            .execute(
                """
                CREATE UNLOGGED TABLE cache (id serial PRIMARY KEY, note text);
                INSERT INTO cache (note) VALUES ('one'), ('two');
                CREATE UNLOGGED TABLE uses (id int REFERENCES cache);
                INSERT INTO uses VALUES (2);
                CREATE FUNCTION needs_room() RETURNS int LANGUAGE plpgsql AS $$BEGIN
                  IF current_setting('test.disk', true) = 'full' THEN RAISE disk_full; END IF;
                  RETURN 1;
                END$$;
                CREATE MATERIALIZED VIEW last_of_all AS SELECT needs_room();
                CREATE PUBLICATION everything FOR ALL TABLES
                """);
    archive = source.dump(Scratch.folder().resolve("a"));
    expected = source.snapshot();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void stopAtTheLastEntry() {
    Pgleap.run("--resume", "-d", target.conninfo() + " options=-ctest.disk=full", archive)
        .exited(1);
    assertThat(target.query(ROWS)).containsExactly("1|one", "2|two");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteThatWasRolledBackDoesNotHideTheCrash(boolean version1) {
    if (version1) {
      makeJournalVersion1();
    }
    crash();
    target.execute("BEGIN; INSERT INTO cache (note) VALUES ('never'); ROLLBACK");
    assertThat(resume().succeeded().err()).doesNotContain("warning");
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void rowsWrittenSinceTheCrashStay() {
    crash();
    target.execute("INSERT INTO cache VALUES (9, 'newer')");
    assertThat(resume().succeeded().err()).contains("public.cache has rows that are not from");
    assertThat(target.query(ROWS)).containsExactly("1|one", "2|two", "9|newer");
  }

  @Test
  void aNewerRowWithAnArchivedKeyStopsTheRunUntilItIsMoved() {
    crash();
    target.execute("INSERT INTO cache (note) VALUES ('newer')");
    assertThat(resume().exited(1).err()).contains("duplicate key", "move them away");
    assertThat(resume().exited(1).err()).contains("duplicate key", "move them away");
    assertThat(target.query(ROWS)).containsExactly("1|newer");
    target.execute("DELETE FROM cache");
    resume().succeeded();
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void withoutACrashNeitherTableNorSequenceIsTouched() {
    server.stop();
    server.start();
    target.execute("INSERT INTO cache (note) VALUES ('newer')");
    assertThat(resume().succeeded().err()).contains("resuming: 1 of");
    assertThat(target.query(ROWS)).containsExactly("1|one", "2|two", "3|newer");
    assertThat(target.value("SELECT nextval('cache_id_seq')")).isEqualTo("4");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aVersion1JournalTrustsNoRows(boolean crashed) {
    makeJournalVersion1();
    if (crashed) {
      crash();
      target.execute("INSERT INTO cache (note) VALUES ('newer')");
    }
    assertThat(resume().succeeded().err()).contains("public.cache is emptied and loaded again");
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  @Test
  void aVersion1JournalEmptiesNoTableThatMayHaveBeenThereBefore() {
    makeJournalVersion1();
    target.execute("UPDATE pgleap_resume.done SET errors = 1");
    assertThat(resume().exited(1).err()).contains("cannot tell whether unlogged table");
    assertThat(target.query(ROWS)).containsExactly("1|one", "2|two");
  }

  /** With the digest of default options, by the recipe of formats/journal.md. */
  private void makeJournalVersion1() {
    String dumpIds =
        Pattern.compile("(?m)^-- TOC entry (\\d+)")
            .matcher(Pgleap.run("-v", "-f", "-", archive).succeeded().out())
            .results()
            .map(entry -> entry.group(1) + "\\000")
            .collect(Collectors.joining());
    target.execute(
        """
        DROP TABLE pgleap_resume.since_crash;
        ALTER TABLE pgleap_resume.run REPLICA IDENTITY FULL;
        UPDATE pgleap_resume.run SET version = 1, options = encode(sha256('%s'), 'hex');
        ALTER TABLE pgleap_resume.run REPLICA IDENTITY DEFAULT
        """
            .formatted("false\\000".repeat(10) + "\\000\\000" + dumpIds));
  }

  private static void crash() {
    server.crash();
    server.start();
  }

  private Result resume() {
    return Pgleap.run("--resume", "-d", target.conninfo(), archive);
  }
}
