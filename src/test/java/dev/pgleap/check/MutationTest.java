package dev.pgleap.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.ExtractFormat;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.archive.Container;
import dev.pgleap.archive.Contents;
import dev.pgleap.archive.TinyArchives;
import dev.pgleap.testing.Postgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded changes to an archive's bytes end in a clean error or a clean run. Whatever pg_restore
 * notices, {@code verify} notices; and data with checksums never reads as other data.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MutationTest {
  private static final String ARCHIVES = "dev.pgleap.archive.TinyArchives#names";
  private static final OutputStream NOWHERE = OutputStream.nullOutputStream();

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

  private void mutate(String name, int times, Random random) throws IOException {
    Path archive = TinyArchives.copy(name, folder);
    Set<String> original = new HashSet<>(Contents.readAll(Contents.open(archive)).values());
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
      Files.write(file, changed);
      String what = "change %d, at byte %d of %s".formatted(time, at, file.getFileName());
      try {
        check(archive, name.startsWith("gzip") ? original : Set.of(), what);
        if (file.equals(archive)) {
          useAsPipe(changed);
        }
      } catch (RuntimeException | OutOfMemoryError e) {
        throw new AssertionError(what, e);
      }
      Files.write(file, bytes);
    }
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

  private static void check(Path path, Set<String> checksummedData, String what)
      throws IOException {
    boolean sound = false;
    try (Archive archive = Archive.open(path)) {
      boolean intact = archive.verify().intact();
      archive.writeScript(NOWHERE, RestoreOptions.builder().build());
      sound = intact;
    } catch (PgleapException cleanError) {
      assertThat(cleanError.getMessage()).as(what).isNotBlank();
    }
    if (sound) {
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
      assertThat(sound).as(what).isFalse();
    }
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
