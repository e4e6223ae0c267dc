package dev.pgleap.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.sql.Encoding;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -j} gives what a serial restore gives, from every kind of source. */
class ParallelRestoreTest {
  private static Path archive;
  private static Database source;
  private static String expected;

  @BeforeAll
  static void dumpTheRichDatabaseWithTraps() {
    source = Server.shared().newDatabase().load("globals").load("rich");
    source.execute(
        """
        CREATE TABLE reading (id int PRIMARY KEY, note text, partner int) PARTITION BY RANGE (id);
        CREATE TABLE reading_low PARTITION OF reading FOR VALUES FROM (0) TO (9000);
        CREATE TABLE reading_high PARTITION OF reading DEFAULT PARTITION BY HASH (id);
        CREATE TABLE reading_even PARTITION OF reading_high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE reading_odd PARTITION OF reading_high FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        INSERT INTO reading SELECT n, md5(n::text), 1 FROM generate_series(1, 30000) n;
        CREATE INDEX ON reading (note);
        CREATE TABLE partner (id int PRIMARY KEY, reading int REFERENCES reading);
        INSERT INTO partner VALUES (1, 1);
        ALTER TABLE reading ADD FOREIGN KEY (partner) REFERENCES partner;
        CREATE FUNCTION rewrite() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN NEW.note = 'rewritten'; RETURN NEW; END$$;
        CREATE TRIGGER rewrite BEFORE INSERT ON reading FOR EACH ROW EXECUTE FUNCTION rewrite();
        ALTER TABLE reading_odd DISABLE TRIGGER rewrite;
        CREATE TABLE elder (n int);
        CREATE TABLE heir () INHERITS (elder);
        INSERT INTO heir VALUES (-1);
        ALTER TABLE elder ADD CHECK (n > 0) NOT VALID;
        """);
    archive = source.dumpPiped(Scratch.folder().resolve("rich.dump"));
    Database serial = Server.shared().newDatabase();
    Postgres.pgRestore("-d", serial.conninfo(), archive).succeeded();
    expected = serial.snapshot();
  }

  @RepeatedTest(2)
  void equalsASerialRestore() {
    assertRestores(archive);
  }

  @Tag("slow")
  @RepeatedTest(20)
  void equalsASerialRestoreEveryTime() {
    assertRestores(archive);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Fd", "-Ft", "--load-via-partition-root"})
  void takesEveryLayout(String option, @TempDir Path folder) {
    assertRestores(source.dump(folder.resolve("archive"), option));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Fc", "-Ft"})
  void readsAPipeAndLeavesNoTemporaryFile(String format, @TempDir Path temporary)
      throws IOException {
    Database target = Server.shared().newDatabase();
    Pgleap.command("-j4", "-d", target.conninfo())
        .env("TMPDIR", temporary)
        .stdin(source.pgDump(format).run().succeeded().bytes())
        .run()
        .succeeded();
    assertThat(target.snapshot()).isEqualTo(expected);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void jobsShareOneWalk() throws IOException {
    Result result =
        Pgleap.run("-j4", "--io-stats", "-d", Server.shared().newDatabase().conninfo(), archive)
            .succeeded();
    Matcher walked = Pattern.compile("bytes_walked=(\\d+)").matcher(result.err());
    assertThat(walked.find()).isTrue();
    assertThat(Long.parseLong(walked.group(1))).isBetween(1L, Files.size(archive));
  }

  @Test
  void aDependencyCycleDoesNotHang(@TempDir Path folder) throws IOException {
    Database small =
        Server.shared()
            .newDatabase()
            .execute("CREATE TABLE t AS SELECT 1 AS n; CREATE INDEX i ON t (n)");
    Path dump = small.dump(folder.resolve("cycle.dump"));
    String listing = Pgleap.run("-l", dump).out();
    String table = idOf(listing, "TABLE public t");
    String index = idOf(listing, "INDEX public i");
    // The table's data depends on the table; make it depend on the index, which waits for it.
    String bytes = Files.readString(dump, Encoding.RAW);
    int dependency = bytes.indexOf(stored(table), bytes.indexOf("FROM stdin"));
    String cyclic =
        bytes.substring(0, dependency)
            + stored(table)
            + stored(index)
            + bytes.substring(dependency + stored(table).length());
    Database target = Server.shared().newDatabase();
    Pgleap.command("-j2", "-d", target.conninfo())
        .stdin(cyclic.getBytes(Encoding.RAW))
        .run()
        .succeeded();
    assertThat(target.snapshot()).isEqualTo(small.snapshot());
  }

  @Test
  void verboseEndsWithTimings() {
    Result result =
        Pgleap.run("-j2", "-v", "-d", Server.shared().newDatabase().conninfo(), archive)
            .succeeded();
    assertThat(result.err())
        .containsSubsequence("time for pre-data: ", "time for data and post-data: ")
        .containsPattern("slowest entries: [\\d.]+ s, .*\n$");
  }

  private static void assertRestores(Path dump) {
    Database target = Server.shared().newDatabase();
    assertThat(Pgleap.run("-j4", "-d", target.conninfo(), dump).succeeded().err()).isEmpty();
    assertThat(target.snapshot()).isEqualTo(expected);
  }

  private static String idOf(String listing, String entry) {
    return listing
        .lines()
        .filter(line -> line.contains(entry))
        .findFirst()
        .orElseThrow()
        .replaceAll(";.*", "");
  }

  private static String stored(String text) {
    return "\0" + (char) text.length() + "\0\0\0" + text;
  }
}
