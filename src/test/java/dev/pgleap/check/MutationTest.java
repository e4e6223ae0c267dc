package dev.pgleap.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded changes to an archive's bytes end in a clean error or a clean run. Whatever pg_restore
 * notices, {@code verify} notices. What that finds intact gives a script, what it rejects never
 * costs live rows under {@code --clean}, and data with checksums never reads as other data.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MutationTest {
  private static final String ARCHIVES = "dev.pgleap.format.TinyArchives#names";
  private static final OutputStream NOWHERE = OutputStream.nullOutputStream();
  private static final String EVERYTHING =
      """
      SELECT a::text FROM apples a UNION ALL SELECT c::text FROM cherries c
      UNION ALL SELECT loid || ' ' || data FROM pg_largeobject ORDER BY 1""";
  private final Database live = Server.shared().newDatabase().load("tiny");
  private final List<String> liveRows = live.query(EVERYTHING);

  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource(ARCHIVES)
  void aFewChanges(String name) throws IOException {
    mutate(name, 10, new Random(name.hashCode()));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource(ARCHIVES)
  void manyChanges(String name) throws IOException {
    mutate(name, 200, new Random(~name.hashCode()));
  }

  /** The step is odd, so that each place in a byte has its turn. */
  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"gzip.file", "none.piped", "gzip.dir", "none.tar"})
  void flippedBitsInTheToc(String name) throws IOException {
    flipBits(name, 23);
  }

  private void mutate(String name, int times, Random random) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    Set<String> original =
        name.startsWith("gzip")
            ? new HashSet<>(Contents.readAll(Contents.open(archive)).values())
            : Set.of();
    List<Path> files = TinyArchives.files(archive);
    for (int time = 0; time < times; time++) {
      Path file = files.get(random.nextInt(files.size()));
      byte[] bytes = Files.readAllBytes(file);
      if (bytes.length == 0) {
        continue;
      }
      // The square root favours the end of a custom archive, where its data is.
      int at = (int) (bytes.length * Math.sqrt(random.nextDouble()));
      byte[] changed = change(bytes, at, random);
      checkChange(archive, file, changed, original, "change %d, at byte %d".formatted(time, at));
    }
  }

  private void flipBits(String name, int step) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    Path file = Files.isDirectory(archive) ? archive.resolve("toc.dat") : archive;
    long end;
    try (Container container = Contents.open(archive)) {
      end = container.toc().layout().end() + (name.endsWith("tar") ? 512 : 0);
    }
    for (int bit = 0; bit < 8 * end; bit += step) {
      byte[] changed = Files.readAllBytes(file);
      changed[bit / 8] ^= (byte) (1 << bit % 8);
      checkChange(
          archive, file, changed, Set.of(), "bit %d of byte %d".formatted(bit % 8, bit / 8));
    }
  }

  private void checkChange(
      Path archive, Path file, byte[] changed, Set<String> checksummedData, String change)
      throws IOException {
    String what = change + " of " + folder.relativize(file);
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, changed);
    try {
      if (!check(archive, checksummedData, what)) {
        cleanKeepsRows(archive, what);
      }
      if (file.equals(archive)) {
        useAsPipe(changed);
      }
    } catch (RuntimeException | AssertionError | OutOfMemoryError e) {
      throw new AssertionError(what, e);
    }
    Files.write(file, bytes);
  }

  /** The live rows are the archive's, so they must be there whether it is refused or restored. */
  private void cleanKeepsRows(Path archive, String what) throws IOException {
    try {
      Archive.open(archive).close();
    } catch (PgleapException neverConnects) {
      return;
    }
    for (String options : List.of("-j1", "-j2", "-t apples", "--with-dependents -t cherries")) {
      Pgleap.run("--clean", List.of(options.split(" ")), "-d", live.conninfo(), archive);
    }
    if (Files.isRegularFile(archive)) {
      Pgleap.runWith(Map.of(), Files.readAllBytes(archive), "--clean", "-d", live.conninfo());
    }
    assertThat(live.query(EVERYTHING)).as("--clean after " + what).isEqualTo(liveRows);
  }

  /** Flips a bit, sets a byte, or takes a few bytes out. */
  private static byte[] change(byte[] bytes, int at, Random random) {
    int removed = random.nextInt(5) == 0 ? Math.min(1 + random.nextInt(4), bytes.length - at) : 0;
    byte[] changed = new byte[bytes.length - removed];
    System.arraycopy(bytes, 0, changed, 0, at);
    System.arraycopy(bytes, at + removed, changed, at, changed.length - at);
    if (removed == 0) {
      int[] values = {bytes[at] ^ (1 << random.nextInt(8)), random.nextInt(256), 0, 0x7f, 0xff};
      changed[at] = (byte) values[random.nextInt(values.length)];
    }
    return changed;
  }

  /** Returns whether {@code verify} found the archive intact. */
  private static boolean check(Path path, Set<String> checksummedData, String what)
      throws IOException {
    boolean intact = false;
    try (Archive archive = Archive.open(path)) {
      intact = archive.verify().intact();
    } catch (PgleapException cleanError) {
      assertThat(cleanError.getMessage()).as(what).isNotBlank();
    }
    try (Archive archive = Archive.open(path)) {
      archive.writeScript(NOWHERE, RestoreOptions.defaults());
    } catch (PgleapException cleanError) {
      assertThat(intact).as("intact after " + what + ", yet " + cleanError).isFalse();
    }
    if (intact) {
      int exitCode =
          Postgres.current()
              .command("pg_restore", "-f", "-", path)
              .timeout(Duration.ofSeconds(10))
              .run()
              .exitCode();
      assertThat(exitCode).as("pg_restore after " + what).isZero();
    }
    try (Container container = Contents.open(path)) {
      if (!checksummedData.isEmpty()) {
        assertThat(Contents.readAll(container).values()).as(what).isSubsetOf(checksummedData);
      }
    } catch (PgleapException cleanError) {
      assertThat(intact).as(what).isFalse();
    }
    return intact;
  }

  private static void useAsPipe(byte[] bytes) throws IOException {
    ExtractOptions salvage =
        ExtractOptions.builder().format(ExtractFormat.JSONL).salvage(true).build();
    try (Archive verified = Archive.open(new ByteArrayInputStream(bytes));
        Archive extracted = Archive.open(new ByteArrayInputStream(bytes))) {
      verified.verify();
      assertThat(extracted.extract("cherries", NOWHERE, salvage).rows()).isLessThan(100);
    } catch (PgleapException cleanError) {
      assertThat(cleanError.getMessage()).isNotBlank();
    }
  }
}
