package dev.pgleap.format.custom.locate;

import static dev.pgleap.format.custom.locate.HandMadeArchive.FIRST_ID;
import static dev.pgleap.format.custom.locate.HandMadeArchive.integer;
import static dev.pgleap.format.custom.locate.HandMadeArchive.join;
import static dev.pgleap.format.custom.locate.HandMadeArchive.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.locate.HandMadeArchive.Output;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.MemorySource;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Content and accidents that could mislead a locator. */
class ExactnessTest {
  private final Random random = new Random(4);

  /** Framing that leads from chunk to chunk and through the headers of blocks 1 and 2, repeated. */
  private static byte[] imitation(int alignment, int length) {
    byte[] chunk = join(integer(5), new byte[] {'f', 'a', 'k', 'e', '\n'});
    byte[] stream = join(chunk, chunk, chunk, chunk, chunk, integer(0));
    byte[] unit =
        join(
            stream,
            new byte[] {1},
            integer(FIRST_ID + 1),
            stream,
            new byte[] {1},
            integer(FIRST_ID + 2));
    byte[] bytes = new byte[length];
    for (int index = 0; index < length; index++) {
      bytes[index] = unit[(index + alignment) % unit.length];
    }
    return bytes;
  }

  @ParameterizedTest
  @EnumSource
  void compressedDataThatImitatesFramingAtEveryAlignment(Locator locator) throws IOException {
    for (int alignment = 0; alignment < 122; alignment++) {
      HandMadeArchive archive =
          new HandMadeArchive(Compression.GZIP)
              .table(imitation(alignment, 30_000), 300)
              .table(imitation(alignment, 9_000), 300)
              .table(imitation(alignment, 700), 300);
      try (OpenArea open = OpenArea.of(archive.bytes(Output.PIPED), locator)) {
        open.expect(ReadPurpose.OUTPUT, 1, 2).assertReads(2, archive);
        open.assertReads(1, archive);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void megabytesOfLargeObjectsThatImitateFraming(Locator locator) throws IOException {
    List<byte[]> objects =
        List.of(imitation(0, 3 << 20), new byte[0], imitation(7, 2 << 20), imitation(55, 1 << 20));
    HandMadeArchive archive =
        new HandMadeArchive(Compression.NONE)
            .largeObjects(objects, () -> 16384)
            .table(rows(random, 100), 20)
            .table(rows(random, 100), 20)
            .largeObjects(objects.subList(2, 4), () -> 16384);
    ByteSource source = new MemorySource(archive.bytes(Output.PIPED), ByteSource.Access.LOCAL);
    ReadOptions.Builder options = ReadOptions.builder().locator(locator).ioCombineLimit(1024);
    try (OpenArea open = new OpenArea(source, options).expect(ReadPurpose.OUTPUT, 2, 3)) {
      open.assertReads(2, archive);
      open.assertReads(3, archive);
      assertThat(open.area.trailingBytes().blocksEnd()).isEqualTo(archive.start(4));
    }
  }

  /** Segments start on pages, and the shift moves every byte of every header across one. */
  @Test
  void segmentBoundaryInsideAHeader() throws IOException {
    for (int shift = 0; shift < 40; shift++) {
      HandMadeArchive archive = new HandMadeArchive(Compression.NONE);
      archive.table(rows(random, 6000 + shift), 6100);
      for (int table = 0; table < 3; table++) {
        archive.table(rows(random, 3), 8);
      }
      archive.table(rows(random, 30_000), 7).table(rows(random, 10), 7);
      for (int table = 0; table < 700; table++) {
        archive.table(rows(random, 5), 10);
      }
      try (OpenArea open = OpenArea.of(archive.bytes(Output.PIPED), Locator.PARALLEL)) {
        open.assertReads(archive.count() - 1, archive);
        for (int block = 0; block < archive.count(); block++) {
          open.assertReads(block, archive);
        }
        assertThat(open.stats().locator()).isEqualTo("parallel");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void truncationAtEveryLengthIsReported(Locator locator) throws IOException {
    HandMadeArchive archive = threeTables(Compression.NONE, 60);
    byte[] whole = archive.bytes(Output.PIPED);
    for (int length = archive.start(0); length < whole.length; length++) {
      try (OpenArea open = OpenArea.of(Arrays.copyOf(whole, length), locator)) {
        open.expect(ReadPurpose.OUTPUT, 1, 2);
        assertThatThrownBy(() -> open.read(2))
            .isInstanceOf(CorruptArchiveException.class)
            .hasMessageContainingAll("end of file", "public.t2");
        if (length >= archive.start(2)) {
          open.assertReads(1, archive);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = "TAIL", mode = EnumSource.Mode.EXCLUDE)
  void joinedDumpsGiveTheFirst(Locator locator) throws IOException {
    for (Output output : Output.values()) {
      HandMadeArchive first = threeTables(Compression.NONE, 9000);
      HandMadeArchive second = threeTables(Compression.NONE, 9500);
      try (OpenArea open = OpenArea.of(join(first.bytes(output), second.bytes(output)), locator)) {
        open.expect(ReadPurpose.EXACT, 2).assertReads(2, first);
        assertThat(open.area.trailingBytes())
            .isEqualTo(
                new TrailingBytes(
                    first.start(3),
                    output == Output.REDIRECTED,
                    first.bytes(output).length,
                    TrailingBytes.Kind.ANOTHER_DUMP));
      }
    }
  }

  @Test
  void tailFindsTheLaterOfTwoPipedDumpsOfOneDatabase() throws IOException {
    HandMadeArchive later = threeTables(Compression.NONE, 900);
    byte[] both =
        join(threeTables(Compression.NONE, 800).bytes(Output.PIPED), later.bytes(Output.PIPED));
    try (OpenArea open = OpenArea.of(both, Locator.TAIL)) {
      open.assertReads(2, later);
    }
  }

  @Test
  void tailGivesWayWhenAnythingElseIsAppended() throws IOException {
    HandMadeArchive archive = threeTables(Compression.NONE, 900);
    byte[] otherDatabase =
        new HandMadeArchive(Compression.NONE)
            .firstId(77)
            .table(rows(random, 9), 9)
            .bytes(Output.PIPED);
    byte[] likeAnEnd = join(new byte[] {'x', '\n'}, integer(0));
    for (byte[] extra : List.of(new byte[512], new byte[] {'\n'}, likeAnEnd, otherDatabase)) {
      try (OpenArea open = OpenArea.of(join(archive.bytes(Output.PIPED), extra), Locator.TAIL)) {
        open.assertReads(2, archive);
        assertThat(open.warnings())
            .singleElement()
            .asString()
            .contains("tail locator does not apply");
        assertThat(open.stats().locator()).isEqualTo("walk");
      }
    }
  }

  @Test
  void tailIsNotPutOffByAnIdThatEndsLikeAStream() throws IOException {
    HandMadeArchive archive = new HandMadeArchive(Compression.NONE).firstId(0x0a10);
    for (int table = 0; table < 3; table++) {
      archive.table(rows(random, 140_000), 131072);
    }
    try (OpenArea open = OpenArea.of(archive.bytes(Output.PIPED), Locator.TAIL)) {
      open.assertReads(1, archive);
      assertThat(open.stats().locator()).isEqualTo("tail");
    }
  }

  @Test
  void aTrailerThatMisplacesABlockGivesWayToAWalk() throws IOException {
    HandMadeArchive archive = threeTables(Compression.NONE, 900);
    byte[] file = archive.bytes(Output.REDIRECTED);
    file[file.length - 8] ^= 2;
    try (OpenArea open = OpenArea.of(file, Locator.AUTO)) {
      open.assertReads(2, archive);
      assertThat(open.warnings())
          .containsExactly(
              "memory: the data of public.t2 is not where the trailer puts it; using walk");
    }
  }

  @Test
  void aWrongRecordedOffsetIsDamage() throws IOException {
    HandMadeArchive archive = threeTables(Compression.NONE, 900);
    byte[] file = archive.bytes(Output.FILE);
    System.arraycopy(integer(archive.start(1)), 1, file, archive.start(0) - 8, 4);
    try (OpenArea open = OpenArea.of(file, Locator.AUTO)) {
      assertThatThrownBy(() -> open.read(2))
          .hasMessageContaining("found unexpected block ID (4001)");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLengthThatLandsInALaterBlockIsDamage(ByteSource.Access access) throws IOException {
    HandMadeArchive archive = threeTables(Compression.NONE, 900);
    byte[] file = archive.bytes(Output.PIPED);
    int length = archive.start(1) - archive.start(0) - 5;
    System.arraycopy(integer(length), 0, file, archive.start(0) + 6, 5);
    try (OpenArea open = new OpenArea(new MemorySource(file, access), ReadOptions.builder())) {
      assertThatThrownBy(() -> open.read(0))
          .hasMessageContaining("runs past the end of the data of public.t0");
    }
  }

  private HandMadeArchive threeTables(Compression compression, int length) {
    return new HandMadeArchive(compression)
        .table(rows(random, length), 25)
        .table(rows(random, length), 25)
        .table(rows(random, length), 25);
  }
}
