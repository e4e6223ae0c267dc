package dev.pgleap.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.EntryData;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import dev.pgleap.toc.TocEntry;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries that span many buffers, read by several threads from input that misbehaves. */
class SharedInputTest {
  private static final Path FOLDER = Scratch.folder();
  private static Map<Integer, String> expected;

  @BeforeAll
  static void dump() throws IOException {
    Database database = Server.shared().newDatabase();
    for (int table = 0; table < 5; table++) {
      database.execute(
          "CREATE TABLE t%d AS SELECT n, repeat(md5(n::text), 9) FROM generate_series(1, %d) n"
              .formatted(table, table * 700));
    }
    database.execute(
        "SELECT lo_from_bytea(9000 + n, repeat('x', n * 99999)::bytea) FROM generate_series(0, 3) n");
    for (String codec : List.of("gzip", "lz4", "zstd")) {
      database.dumpPiped(FOLDER.resolve(codec), "--compress=" + codec);
      database.dump(FOLDER.resolve(codec + ".dir"), "-Fd", "--compress=" + codec);
    }
    database.dump(FOLDER.resolve("tar"), "-Ft");
    expected = Contents.readAll(Contents.open(database.dump(FOLDER.resolve("none"), "-Z0")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "lz4", "zstd", "tar", "gzip.dir", "lz4.dir", "zstd.dir"})
  void threadsReadInAnyOrder(String name) throws Exception {
    Random random = new Random(5);
    Path archive = FOLDER.resolve(name);
    assertThat(readShuffled(Contents.open(archive), random)).isEqualTo(expected);
    for (int round = 0; round < 3 && Files.isRegularFile(archive); round++) {
      Container pipe = pipe(Files.readAllBytes(archive), Integer.MAX_VALUE, new Random(round));
      assertThat(readShuffled(pipe, random)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "lz4", "zstd", "tar", "gzip.dir"})
  void anEntryThatIsLeftUnfinishedDisturbsNoOther(String name) throws IOException {
    Path archive = FOLDER.resolve(name);
    try (Container container =
        Files.isDirectory(archive)
            ? Contents.open(archive)
            : Contents.pipe(Files.readAllBytes(archive))) {
      try (EntryData unfinished =
          Contents.session(container).openRows(Contents.rowsOf(container, "t3"))) {
        assertThat(unfinished.next()).isNotNull();
      }
      TocEntry next = Contents.rowsOf(container, "t4");
      assertThat(Contents.read(container, next)).isEqualTo(expected.get(next.dumpId()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "tar"})
  void aPipeKeepsNothingThatWasNotExpected(String name) throws IOException {
    try (Container pipe = Contents.pipe(Files.readAllBytes(FOLDER.resolve(name)))) {
      Contents.read(pipe, Contents.rowsOf(pipe, "t4"));
      assertThatThrownBy(() -> Contents.session(pipe).openRows(Contents.rowsOf(pipe, "t1")))
          .hasMessageContainingAll("cannot seek", "public.t1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip", "zstd", "tar"})
  void anInputErrorIsReportedAsSuchAndNotAsDamage(String name) throws IOException {
    byte[] plain = Files.readAllBytes(FOLDER.resolve(name));
    for (byte[] bytes : List.of(plain, Wrappers.wrap("gz", plain))) {
      assertThatThrownBy(() -> Contents.readAll(pipe(bytes, bytes.length / 2, new Random(7))))
          .isInstanceOf(PgleapException.class)
          .isNotInstanceOf(CorruptArchiveException.class)
          .hasMessageContaining("Input/output error");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "tar"})
  void aFileThatShrinksIsAnError(String name, @TempDir Path folder) throws IOException {
    Path copy = Files.copy(FOLDER.resolve(name), folder.resolve(name));
    Container container = Contents.open(copy);
    try (FileChannel file = FileChannel.open(copy, StandardOpenOption.WRITE)) {
      file.truncate(file.size() / 2);
    }
    assertThatThrownBy(() -> Contents.readAll(container)).isInstanceOf(PgleapException.class);
  }

  private static Map<Integer, String> readShuffled(Container container, Random random)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(3);
    try (container) {
      List<TocEntry> entries = new ArrayList<>(Contents.withData(container));
      Collections.shuffle(entries, random);
      ReadSession session = container.begin(entries, ReadPurpose.EXACT);
      Map<Integer, Future<String>> pending = new HashMap<>();
      entries.forEach(
          e -> pending.put(e.dumpId(), threads.submit(() -> Contents.read(session, e))));
      Map<Integer, String> texts = new HashMap<>();
      for (Map.Entry<Integer, Future<String>> each : pending.entrySet()) {
        texts.put(each.getKey(), each.getValue().get());
      }
      return texts;
    } finally {
      threads.shutdown();
    }
  }

  /** A pipe with short reads of random size, which fails once it has given enough bytes. */
  private static Container pipe(byte[] bytes, int failAfter, Random random) throws IOException {
    InputStream erratic =
        new FilterInputStream(new ByteArrayInputStream(bytes)) {
          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            if (bytes.length - available() > failAfter) {
              throw new IOException("Input/output error");
            }
            return super.read(
                into, offset, Math.min(length, 1 + random.nextInt(1 << random.nextInt(14))));
          }
        };
    return new Opener(ReadOptions.defaults()).open(ByteSource.of(erratic, "pipe"), null);
  }
}
