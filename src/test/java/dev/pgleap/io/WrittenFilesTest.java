package dev.pgleap.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The files that the I/O layer writes. */
class WrittenFilesTest {
  @TempDir Path folder;

  @Test
  void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "old");
    WholeFile.Contents failing =
        (channel, path) -> {
          channel.write(ByteBuffer.allocate(10));
          throw new IOException("No space left on device");
        };
    assertThatThrownBy(() -> WholeFile.write(file, failing))
        .hasMessage("could not write \"" + file + "\": No space left on device");
    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("out");
  }

  @Test
  void aReplacedFileKeepsItsLinkAndItsPrivacy() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);
    WholeFile.write(link, (channel, path) -> channel.write(ByteBuffer.wrap(new byte[] {'x'})));
    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent("x");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aSpoolIsPrivateAndHasNoName() throws IOException {
    try (Spool spool = new Spool("pipe");
        var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      spool.append(ByteBuffer.allocate(54_321));
      int found = 0;
      for (Path descriptor : descriptors) {
        if (descriptor.toFile().length() == 54_321) {
          found++;
          assertThat(Files.readSymbolicLink(descriptor).toString()).endsWith(".spool (deleted)");
          assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(descriptor)))
              .isEqualTo("rw-------");
        }
      }
      assertThat(found).isOne();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aRangeIsCopiedByTheKernelFromAFileAndByHandFromAnythingElse() throws IOException {
    byte[] bytes = new byte[300_000];
    new Random(1).nextBytes(bytes);
    Path copy = folder.resolve("copy");
    ByteSource file = ByteSource.open(Files.write(folder.resolve("a"), bytes));
    for (ByteSource source :
        new ByteSource[] {file, new MemorySource(bytes, ByteSource.Access.LOCAL)}) {
      IoContext context = new Opener(ReadOptions.defaults()).context();
      try (Input input = context.open(source)) {
        WholeFile.write(
            copy,
            (channel, path) -> {
              RangeCopy.copy(input, 7, 1000, channel, path);
              RangeCopy.copy(input, 1007, 200_000, channel, path);
            });
      }
      assertThat(copy).hasBinaryContent(Arrays.copyOfRange(bytes, 7, 201_007));
      assertThat(context.stats().reads() == 0).isEqualTo(source.equals(file));
    }
  }

  @Test
  void aSavedProbeSetsTheDefaultsOfLargeFilesAndADamagedOneIsIgnored() throws IOException {
    Path large = folder.resolve("large");
    try (RandomAccessFile sparse = new RandomAccessFile(large.toFile(), "rw")) {
      sparse.setLength(Input.WORTH_TUNING);
    }
    Path cache = folder.resolve("cache");
    assertThat(concurrency(large, ReadOptions.builder().probeCache(cache))).isEqualTo(16);
    Path saved = new Probe(65536, true, false, 7, 1 << 20).save(cache, folder);
    assertThat(concurrency(large, ReadOptions.builder().probeCache(cache))).isEqualTo(7);
    assertThat(concurrency(large, ReadOptions.builder().probeCache(cache).ioConcurrency(3)))
        .isEqualTo(3);
    String good = Files.readString(saved);
    for (String damaged :
        new String[] {
          "", "\\u12", good.replace("=7", "=0"), good.replace("version=1", "version=2")
        }) {
      Files.writeString(saved, damaged);
      assertThat(concurrency(large, ReadOptions.builder().probeCache(cache))).isEqualTo(16);
    }
  }

  private static int concurrency(Path file, ReadOptions.Builder options) throws IOException {
    try (Input input = new Opener(options.build()).context().open(ByteSource.open(file))) {
      return input.concurrency();
    }
  }
}
