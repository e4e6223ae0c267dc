package dev.pgleap.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.Archive;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RowReader;
import dev.pgleap.api.SeekableSource;
import dev.pgleap.api.TableSplit;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Between them, a table's splits hold each of its rows once. */
class TableSplitTest {
  private static final Path FOLDER = Scratch.folder();

  private static Database database;
  private static List<String> expected;

  @BeforeAll
  static void load() {
    // Rows of every length, so that the lengths of chunks have line feeds and zeros among their
    // bytes.
    database =
        Server.shared()
            .newDatabase()
            .execute(
                """
                CREATE TABLE t (n int, v text) PARTITION BY RANGE (n);
                CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (400);
                CREATE TABLE t2 (v text, n int);
                ALTER TABLE t ATTACH PARTITION t2 DEFAULT;
                INSERT INTO t SELECT n, 'é' || repeat('x', CASE n WHEN 9 THEN 2560 ELSE n END)
                FROM generate_series(0, 799) n;
                CREATE TABLE childless (n int) PARTITION BY RANGE (n);
                """);
    expected = database.query("SELECT n || v FROM t ORDER BY n");
  }

  @ParameterizedTest
  @CsvSource({
    "-Fc -Z0, true",
    "-Fd -Z0, true",
    "-Ft -ELATIN1, true",
    "-Fp, true",
    "-Fp --inserts, false",
    "-Fc -Zgzip, false",
    "-Fc -Zlz4, false",
    "-Fd -Zzstd, false",
    "-Fc --inserts, false"
  })
  void eachPartitionIsASplitAndUncompressedTextIsCutFurther(String options, boolean cut)
      throws IOException {
    Path dump = database.dump(FOLDER.resolve(options), (Object[]) options.split(" "));
    Path file = Files.isDirectory(dump) ? dump.resolve("toc.dat") : dump;
    assertThat(splits(file, "t", Long.MAX_VALUE)).hasSize(2);
    List<TableSplit> splits = splits(file, "t", 3000);
    assertThat(splits).hasSizeBetween(cut ? 100 : 2, cut ? 120 : 2);
    assertThat(rows(file, splits)).isEqualTo(expected);
  }

  @Test
  void anArchiveWithoutOffsetsIsCutAtAnySize() throws IOException {
    Path file = database.dumpPiped(FOLDER.resolve("piped"), "-Z0");
    assertThat(rows(file, splits(file, "t", 97))).isEqualTo(expected);
    assertThat(splits(file, "childless", 97))
        .singleElement()
        .satisfies(split -> assertThat(split.columns()).containsExactly("n"));
  }

  @Test
  void anIndexBesideTheArchiveLocatesTheRows() throws IOException {
    Path file = database.dumpPiped(FOLDER.resolve("indexed"), "-Z0");
    Pgleap.run("index", file).succeeded();
    try (Archive archive = Archive.open(Source.of(file), ReadOptions.defaults())) {
      assertThat(rows(file, archive.splits("t", 3000))).isEqualTo(expected);
      assertThat(archive.ioStats().locator()).isEqualTo("index");
    }
  }

  @Test
  void aCompressedFileIsOneSplit() throws IOException {
    Path file = FOLDER.resolve("wrapped.gz");
    try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(file))) {
      Files.copy(database.dump(FOLDER.resolve("unwrapped"), "-Z0"), gzip);
    }
    List<TableSplit> splits = splits(file, "t", 3000);
    assertThat(splits).hasSize(1);
    assertThat(rows(file, splits)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"-Z0", "-Zgzip"})
  void damageFailsASplitAndSoDoesAnotherSize(String option) throws IOException {
    Path file = database.dump(FOLDER.resolve("damaged" + option), option);
    List<TableSplit> splits = splits(file, "t", 50_000);
    byte[] sound = Files.readAllBytes(file);
    long data = splits.stream().mapToLong(TableSplit::storedBytes).sum();
    Random random = new Random(1);
    for (int trial = 0; trial < 30; trial++) {
      int at = sound.length - 20 - random.nextInt((int) data - 40);
      byte[] damaged = sound.clone();
      damaged[at] = (byte) (sound[at] == 0 ? 1 : 0);
      Files.write(file, damaged);
      assertThatThrownBy(() -> rows(file, splits)).isInstanceOf(CorruptArchiveException.class);
    }
    Files.write(Files.write(file, sound), new byte[1], StandardOpenOption.APPEND);
    assertThatThrownBy(() -> rows(file, splits)).hasMessageContaining("has changed");
  }

  private static List<TableSplit> splits(Path file, String table, long bytes) throws IOException {
    try (Archive archive = Archive.open(Source.of(file), ReadOptions.defaults())) {
      return archive.splits(table, bytes).stream().map(SerializationUtils::roundtrip).toList();
    }
  }

  private static List<String> rows(Path file, List<TableSplit> splits) throws IOException {
    List<String> all = new ArrayList<>();
    for (TableSplit split : splits) {
      try (RowReader rows = split.open(Source.of(file), split.types())) {
        while (rows.next()) {
          all.add(rows.get("n") + rows.get("v"));
        }
      }
    }
    return all;
  }

  private record Source(Path path, long size, FileChannel channel) implements SeekableSource {
    static SeekableSource of(Path path) throws IOException {
      return new Source(path, Files.size(path), FileChannel.open(path));
    }

    @Override
    public String name() {
      return path.toString();
    }

    @Override
    public int read(long position, ByteBuffer into) throws IOException {
      return channel.read(into, position);
    }

    @Override
    public Optional<SeekableSource> sibling(String name) throws IOException {
      Path other = path.resolveSibling(name);
      return Files.exists(other) ? Optional.of(of(other)) : Optional.empty();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
