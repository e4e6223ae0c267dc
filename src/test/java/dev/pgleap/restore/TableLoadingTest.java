package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Splitting and freezing happen where they are safe, and only there. */
class TableLoadingTest {
  /** One column, so that a stray blank line would become a row. About 5 MB. */
  private static final String WIDE =
      "CREATE TABLE wide AS SELECT repeat(md5(n::text), 4) AS line FROM generate_series(1, 40000) n;";

  private static final String CONTENTS = "SELECT count(*), sum(hashtext(line)) FROM wide";
  private static final String TRANSACTIONS = "SELECT count(DISTINCT xmin::text) FROM wide";

  @TempDir Path folder;
  private final Database source = Server.shared().newDatabase();
  private final Database target = Server.shared().newDatabase();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeTableIsSplitOverIdleJobs(boolean fromPipe) throws IOException {
    Path archive =
        source
            .execute(WIDE + WIDE.replace("CREATE TABLE wide AS", "INSERT INTO wide").repeat(3))
            .dumpPiped(folder.resolve("a"), "-Z1");
    Command restore = Pgleap.command("-j3", "-d", target.conninfo());
    (fromPipe ? restore.stdin(Files.readAllBytes(archive)) : restore.with(archive))
        .run()
        .succeeded();
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
    assertThat(target.value(TRANSACTIONS)).isIn("2", "3");
  }

  @Test
  void twoJobsFreezeAnIndexedTableOfUnknownSize() throws IOException {
    Path archive =
        source.execute(WIDE + "CREATE INDEX ON wide (line)").dumpPiped(folder.resolve("a"), "-Z0");
    Pgleap.runWith(Map.of(), Files.readAllBytes(archive), "-j2", "-d", target.conninfo())
        .succeeded();
    assertThat(frozenPages()).isPositive();
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
  }

  @Test
  void aPipedScriptsTableIsNotSplitBeforeItsIndexesAreKnown() throws IOException {
    source.execute(WIDE.replace("40000", "300000") + "CREATE INDEX ON wide USING brin (line)");
    byte[] script = Files.readAllBytes(source.dump(folder.resolve("a"), "-Fp"));
    Pgleap.runWith(Map.of(), script, "-j4", "-d", target.conninfo()).succeeded();
    assertThat(target.value(TRANSACTIONS)).isEqualTo("1");
    assertThat(frozenPages()).isPositive();
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
  }

  @Test
  void rowsLongerThanASliceStayWhole() {
    source.execute(
        "CREATE TABLE wide AS SELECT repeat(n::text || E'\\\\\\n', n * n * 300) AS line FROM generate_series(1, 30) n");
    restore(source.dump(folder.resolve("a"), "-Z0"), "-j4").succeeded();
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
  }

  @Tag("slow")
  @Test
  void aRowOf500MegabytesFitsASmallHeap() {
    source.execute(WIDE + "INSERT INTO wide VALUES (repeat('0123456789', 50000000));");
    Path archive = source.dumpPiped(folder.resolve("a"), "-Zzstd");
    Pgleap.command("-j8", "-d", target.conninfo(), archive)
        .env("JAVA_OPTS", "-Xmx256m")
        .run()
        .succeeded();
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE INDEX ON wide USING brin (line)",
        "CREATE INDEX by_line ON wide (line); ALTER TABLE wide CLUSTER ON by_line"
      })
  void aTableWhoseOrderMattersKeepsIt(String index) {
    restore(source.execute(WIDE + index).dump(folder.resolve("a"), "-Z0"), "-j3").succeeded();
    String inOrder = "SELECT md5(string_agg(line, '' ORDER BY ctid)) FROM wide";
    assertThat(target.value(TRANSACTIONS)).isEqualTo("1");
    assertThat(target.value(inOrder)).isEqualTo(source.value(inOrder));
  }

  @Test
  void aRefusedRowEmptiesASplitTableAndCountsAsInPgRestore() {
    source.execute(
        WIDE
            + """
            CREATE FUNCTION fine(text) RETURNS boolean LANGUAGE sql AS 'SELECT true';
            ALTER TABLE wide ADD CHECK (fine(line));
            INSERT INTO wide VALUES ('last');
            CREATE OR REPLACE FUNCTION fine(text) RETURNS boolean LANGUAGE sql AS $$SELECT $1 <> 'last'$$
            """);
    Path archive = source.dump(folder.resolve("a"), "-Z0");
    Result ours = restore(archive, "-j3").exited(1);
    Result theirs =
        Postgres.pgRestore("-j3", "-d", Server.shared().newDatabase().conninfo(), archive);
    assertThat(ours.err()).containsOnlyOnce("COPY failed for table \"wide\"");
    assertThat(ours.err()).endsWith(theirs.err().substring(theirs.err().indexOf("errors ignored")));
    assertThat(target.value("SELECT count(*) FROM wide")).isEqualTo("0");
  }

  @Test
  void aPieceThatFailsAtItsCommitIsReported() {
    source.execute(
        WIDE
            + """
            INSERT INTO wide SELECT line FROM wide, generate_series(1, 3);
            INSERT INTO wide VALUES ('last');
            CREATE FUNCTION fine(text) RETURNS boolean LANGUAGE sql AS 'SELECT true';
            ALTER TABLE wide ADD CHECK (fine(line));
            CREATE OR REPLACE FUNCTION fine(text) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN
              IF $1 = 'last' THEN INSERT INTO public.checked_at_commit VALUES (1), (1); END IF;
              RETURN true;
            END$$
            """);
    target.execute("CREATE TABLE checked_at_commit (n int UNIQUE INITIALLY DEFERRED)");

    Result result = restore(source.dump(folder.resolve("a"), "-Z0"), "-j3").exited(1);

    assertThat(result.err())
        .containsOnlyOnce("a part of table public.wide did not commit")
        .contains("empty the table and restore it again", "checked_at_commit_n_key");
    assertThat(target.value("SELECT count(*) > 0, bool_or(line = 'last') FROM wide"))
        .isEqualTo("t|f");
  }

  @ParameterizedTest
  @CsvSource({"-j1, -Z1", "-j3, -Z1", "-j1, --rows-per-insert=50"})
  void aBadChecksumAtTheVeryEndCommitsNoRow(String jobs, String style) throws IOException {
    Path archive =
        Damage.spoilLastChecksum(source.execute(WIDE).dumpPiped(folder.resolve("a"), style));
    assertThat(restore(archive, jobs).exited(1).err()).contains("public.wide");
    assertThat(target.value("SELECT count(*) FROM wide")).isEqualTo("0");
  }

  @Test
  void aDamagedScriptPipedToPsqlCommitsNoRow() throws IOException {
    Path archive =
        Damage.spoilLastChecksum(source.execute(WIDE).dumpPiped(folder.resolve("a"), "-Z1"));
    target.psql().stdin(Pgleap.run("-f", "-", archive).exited(1).bytes()).run().exited(3);
    assertThat(target.value("SELECT count(*) FROM wide")).isEqualTo("0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-1", "--resume"})
  void aNewTableIsFrozen(String option) {
    restore(source.execute(WIDE).dump(folder.resolve("a"), "-Z0"), option).succeeded();
    assertThat(frozenPages()).isPositive();
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-j1", "-j3"})
  void aTableThatWasThereKeepsItsRows(String jobs) {
    target.execute("CREATE TABLE wide AS SELECT 'live'::text AS line");
    restore(source.execute(WIDE).dump(folder.resolve("a"), "-Z0"), jobs).exited(1);
    assertThat(target.value("SELECT count(*), count(*) FILTER (WHERE line = 'live') FROM wide"))
        .isEqualTo("1|1");
    assertThat(target.value(TRANSACTIONS)).isEqualTo("1");
  }

  @Test
  void rowsThatAnEventTriggerAddedAreNotTruncated() {
    target.execute(
        """
        CREATE FUNCTION seed() RETURNS event_trigger LANGUAGE plpgsql AS
          $$BEGIN INSERT INTO public.wide VALUES ('seeded'); END$$;
        CREATE EVENT TRIGGER seed ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION seed()
        """);
    restore(source.execute(WIDE).dump(folder.resolve("a"), "-Z0")).succeeded();
    assertThat(target.value("SELECT count(*) FROM wide")).isEqualTo("40001");
  }

  @Test
  void aPublishedTableIsNotTruncated() {
    target.execute("CREATE PUBLICATION everything FOR ALL TABLES");
    restore(source.execute(WIDE).dump(folder.resolve("a"), "-Z0")).succeeded();
    assertThat(target.value("SELECT relfilenode = oid FROM pg_class WHERE relname = 'wide'"))
        .isEqualTo("t");
  }

  @Test
  void aSplitDoesNotDeadlockWithAnOutsider() {
    source.execute(
        Gate.FUNCTION
            + WIDE
            + """
            INSERT INTO wide SELECT line FROM wide, generate_series(1, 4);
            ALTER TABLE wide ADD CHECK (CASE WHEN line LIKE 'c4ca4238%' THEN gate('wide', length(line)) END);
            CREATE TABLE other (n int CHECK (gate('other', n)));
            INSERT INTO other VALUES (1)
            """);
    Path archive = source.dump(folder.resolve("a"), "-Z0");
    String sessions = " FROM pg_stat_activity WHERE datname = current_database() AND ";
    try (Gate wide = new Gate(Server.shared(), "wide");
        Gate other = new Gate(Server.shared(), "other");
        Running restore = Pgleap.command("-j2", "-d", target.conninfo(), archive).start()) {
      target.await("count(*) = 2" + sessions + "wait_event = 'PgSleep'");
      String helper = target.value("SELECT pid" + sessions + "query LIKE 'COPY public.other%'");
      try (Running outsider = target.psql("-c", "CREATE INDEX ON wide (line)").start()) {
        target.await("count(*) = 1" + sessions + "wait_event_type = 'Lock'");
        other.open();
        target.await(
            "count(*) = 1" + sessions + "query NOT LIKE 'COPY public.other%' AND pid = " + helper);
        wide.open();
        restore.await().succeeded();
        outsider.await().succeeded();
      }
    }
    assertThat(target.value(CONTENTS)).isEqualTo(source.value(CONTENTS));
  }

  @Test
  void aMissingOwnerCostsNeitherFreezingNorTheErrorCount() {
    String role = "gone_" + source.name();
    source.execute(WIDE + "CREATE INDEX ON wide USING brin (line)");
    source.execute(
        "CREATE ROLE %s; ALTER TABLE wide OWNER TO %1$s; GRANT USAGE ON SCHEMA public TO %1$s"
            .formatted(role));
    Path archive = source.dump(folder.resolve("a"), "-Z0");
    source.execute("DROP OWNED BY %s; DROP ROLE %1$s".formatted(role));
    String theirs =
        Postgres.pgRestore("-j2", "-d", Server.shared().newDatabase().conninfo(), archive).err();
    assertThat(restore(archive, "-j2").exited(1).err())
        .endsWith(theirs.substring(theirs.indexOf("errors ignored")));
    assertThat(frozenPages()).isPositive();
  }

  private Result restore(Path archive, Object... options) {
    return Pgleap.run("-d", target.conninfo(), options, archive);
  }

  private long frozenPages() {
    target.execute("CREATE EXTENSION pg_visibility");
    return Long.parseLong(target.value("SELECT all_frozen FROM pg_visibility_map_summary('wide')"));
  }
}
