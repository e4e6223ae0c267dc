package dev.pgleap.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.check.Verifier;
import dev.pgleap.progress.Observers;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Running;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WrappedArchiveTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "xz", "bzip2", "lz4-framed"})
  void opensFromAFileOrAPipeWhateverItsName(String format) throws IOException {
    for (String name : List.of("none.piped", "gzip.file", "none.tar")) {
      byte[] wrapped = Wrappers.wrap(format, Files.readAllBytes(TinyArchives.get(name)));
      Path file = Files.write(folder.resolve("backup.sql"), wrapped);
      assertThat(Contents.readAll(Contents.open(file))).isEqualTo(original(name));
      assertThat(Verifier.verifyAll(Contents.pipe(wrapped), Observers.NONE).damage()).isEmpty();
    }
  }

  /** Parallel compressors such as pbzip2 and bgzip write such files. */
  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "xz", "bzip2", "lz4-framed"})
  void readsOnThroughConcatenatedStreams(String format) throws IOException {
    byte[] bytes = Files.readAllBytes(TinyArchives.get("none.piped"));
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    joined.write(Wrappers.wrap(format, Arrays.copyOf(bytes, 700)));
    joined.write(Wrappers.wrap(format, Arrays.copyOfRange(bytes, 700, bytes.length)));
    assertThat(Contents.readAll(Contents.pipe(joined.toByteArray())))
        .isEqualTo(original("none.piped"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "xz", "bzip2", "lz4-framed"})
  void reportsTruncationOfTheWrapping(String format) throws IOException {
    byte[] wrapped = Wrappers.wrap(format, Files.readAllBytes(TinyArchives.get("none.piped")));
    for (int length = wrapped.length - 1;
        length > 12;
        length -= 1 + (wrapped.length - length) / 2) {
      byte[] cut = Arrays.copyOf(wrapped, length);
      assertThatThrownBy(() -> Contents.readAll(Contents.pipe(cut)))
          .as("cut to %d", length)
          .isInstanceOf(CorruptArchiveException.class)
          .hasMessageContaining("the compression around the archive");
    }
  }

  @Test
  void comparesTheChecksumFarBehindTheData() throws IOException {
    byte[] tar = Files.readAllBytes(TinyArchives.get("none.tar"));
    byte[] wrapped = Wrappers.wrap("gz", Arrays.copyOf(tar, 2 << 20));
    wrapped[wrapped.length - 8] ^= 1;
    assertThatThrownBy(() -> Contents.readAll(Contents.pipe(wrapped)))
        .hasMessageContaining("incorrect data check");
    assertThat(Verifier.verifyAll(Contents.pipe(wrapped), Observers.NONE).damage()).hasSize(1);
  }

  @Test
  void opensANamedPipe() throws IOException {
    Path fifo = folder.resolve("fifo");
    Command.of("mkfifo", fifo).run().succeeded();
    Running writer =
        Command.bash("gzip < \"$1\" > \"$2\"", TinyArchives.get("lz4.piped"), fifo).start();
    assertThat(Contents.readAll(Contents.open(fifo))).isEqualTo(original("lz4.piped"));
    writer.await().succeeded();
  }

  private static Map<Integer, String> original(String name) throws IOException {
    return Contents.readAll(Contents.open(TinyArchives.get(name)));
  }
}
