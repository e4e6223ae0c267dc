package dev.pgleap.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.ByteSource.Access;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Reading gives the right bytes or an error, and never takes a fault for the end of the file. */
class FaultsTest {
  @TempDir Path folder;
  private final byte[] contents = new byte[600_001];

  FaultsTest() {
    new Random(3).nextBytes(contents);
  }

  private static Input open(ByteSource source, ReadOptions.Builder options) {
    return new Opener(options.ioCombineLimit(8192).build()).context().open(source);
  }

  @ParameterizedTest
  @EnumSource
  void shortAndEmptyReadsAreRetried(Access access) throws IOException {
    try (Input input =
        open(new MemorySource(contents, access).withShortReads(1), ReadOptions.builder())) {
      Cursor cursor = input.cursor(0);
      assertThat(cursor.peek(20_000)).isEqualTo(Arrays.copyOf(contents, 20_000));
      assertThat(cursor.stream().readAllBytes()).isEqualTo(contents);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInputOutputErrorNamesThePlaceAndComesAgain(Access access) throws IOException {
    try (Input input =
        open(new MemorySource(contents, access).failingFrom(81920), ReadOptions.builder())) {
      Cursor cursor = input.cursor(0);
      assertThat(cursor.stream().readNBytes(81920)).isEqualTo(Arrays.copyOf(contents, 81920));
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(cursor::read)
            .isInstanceOf(PgleapException.class)
            .hasMessage("memory, byte 81920: could not read from input file: Input/output error");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void aFileThatShrinksIsAnError(boolean prefetch, boolean direct) throws IOException {
    Path file = Files.write(folder.resolve("a"), contents);
    try (Input input =
        open(ByteSource.open(file), ReadOptions.builder().prefetch(prefetch).directIo(direct))) {
      Cursor cursor = input.cursor(0);
      assertThat(cursor.stream().readNBytes(100)).isEqualTo(Arrays.copyOf(contents, 100));
      try (RandomAccessFile shrinking = new RandomAccessFile(file.toFile(), "rw")) {
        shrinking.setLength(500_123);
      }
      assertThatThrownBy(() -> cursor.stream().readAllBytes())
          .hasMessageContaining("the file shrank from 600001 bytes");
    }
  }

  @Test
  void aFileThatIsReplacedIsStillTheOneRead() throws IOException {
    Path file = Files.write(folder.resolve("a"), contents);
    try (Input input = open(ByteSource.open(file), ReadOptions.builder())) {
      Path newer = Files.write(folder.resolve("b"), new byte[contents.length]);
      Files.move(newer, file, StandardCopyOption.REPLACE_EXISTING);
      Cursor cursor = input.cursor(0);
      cursor.use(input.direct(true), 8192);
      assertThat(cursor.stream().readAllBytes()).isEqualTo(contents);
      assertThat(input.nativeFile()).isEmpty();
    }
  }

  @Test
  void anInterruptDoesNotCloseTheFileForOthers() throws IOException {
    try (ByteSource source = ByteSource.open(Files.write(folder.resolve("a"), contents))) {
      Thread.currentThread().interrupt();
      try {
        source.read(0, ByteBuffer.allocate(10));
      } finally {
        assertThat(Thread.interrupted()).isTrue();
      }
      assertThat(source.read(10, ByteBuffer.allocate(10))).isEqualTo(10);
    }
  }
}
