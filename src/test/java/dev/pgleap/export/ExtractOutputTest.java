package dev.pgleap.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where {@code extract} writes, and what it leaves when something goes wrong. */
class ExtractOutputTest {
  private static final Path SMALL = Fixtures.archive("small-none-piped.dump");

  @TempDir Path folder;

  @Test
  void damageLeavesAnExistingFileAsItWas() throws IOException {
    Path output = Files.writeString(folder.resolve("orders.csv"), "yesterday's");
    Result result = Pgleap.run("extract", truncated(), "-t", "orders", "-o", output).exited(1);
    assertThat(result.err()).contains("public.orders", "truncated");
    assertThat(output).hasContent("yesterday's");
    assertThat(folder.toFile().list()).hasSize(2);
  }

  @Test
  void salvageKeepsTheWholeRowsAndExitsWithOne() throws IOException {
    Path output = folder.resolve("orders.csv");
    Result result =
        Pgleap.run("extract", truncated(), "-t", "orders", "--salvage", "-o", output).exited(1);
    String kept = Files.readString(output);
    assertThat(Pgleap.run("extract", SMALL, "-t", "orders").out()).startsWith(kept);
    assertThat(kept).endsWith("\n").hasSizeGreaterThan(10_000);
    assertThat(result.err())
        .contains("kept " + (kept.lines().count() - 1) + " rows of public.orders, unverified");
  }

  @Test
  void salvageGoesOnWithTheNextPartition() throws IOException {
    Database database =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (n int) PARTITION BY RANGE (n);
                CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (3);
                CREATE TABLE t2 PARTITION OF t DEFAULT;
                INSERT INTO t SELECT generate_series(1, 4);
                """);
    Path archive = database.dump(folder.resolve("dump"), "-Fd", "-Z0");
    try (Container container = Contents.open(archive)) {
      Files.writeString(
          archive.resolve(Contents.rowsOf(container, "t1").dumpId() + ".dat"), "1\n2");
    }
    assertThat(Pgleap.run("extract", archive, "-t", "t", "--salvage").exited(1).out())
        .isEqualTo("n\n1\n3\n4\n");
  }

  @Test
  void neverWritesOverTheArchive() throws IOException {
    Path archive = Files.copy(SMALL, folder.resolve("dump"));
    assertThat(Pgleap.run("extract", archive, "-t", "tags", "-o", archive).exited(1).err())
        .contains("is the archive itself");
    assertThat(archive).hasSameBinaryContentAs(SMALL);
  }

  @Test
  void aFullDiskIsAnError() {
    assertThat(Pgleap.run("extract", SMALL, "-t", "tags", "-o", "/dev/full").exited(1).err())
        .contains("could not write \"/dev/full\": No space left on device");
  }

  @Test
  void aFieldLargerThanTheHeapGoesThroughAndHeadEndsItQuietly() {
    Database database =
        Server.shared()
            .newDatabase()
            .execute(
                "CREATE TABLE t AS SELECT 1 AS id, repeat(repeat('a', 999) || E'\\t', 60000) || ',' AS v");
    Path archive = database.dump(folder.resolve("dump"), "--compress=lz4");
    String extract = "JAVA_OPTS=-Xmx48m \"$1\" extract \"$2\" -t t";
    assertThat(shell(extract + " | tr -s 'a\\t' x", archive).succeeded().out())
        .isEqualTo("id,v\n1,\"x,\"\n");
    assertThat(shell(extract + " --format=jsonl | wc -c", archive).succeeded().out().strip())
        .isEqualTo(String.valueOf("{\"id\":1,\"v\":\",\"}\n".length() + 60000 * 1001));
    Result head = shell(extract + " | head -1", archive);
    assertThat(head.out()).isEqualTo("id,v\n");
    assertThat(head.err()).isEmpty();
  }

  private static Result shell(String script, Path archive) {
    return Pgleap.isolated(Command.bash(script, Pgleap.LAUNCHER, archive)).run();
  }

  private Path truncated() throws IOException {
    byte[] bytes = Files.readAllBytes(SMALL);
    return Files.write(folder.resolve("cut.dump"), Arrays.copyOf(bytes, bytes.length - 1000));
  }
}
