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
import dev.pgleap.format.Block;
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

class SalvageTest {
  private final Random random = new Random(7);

  @ParameterizedTest
  @EnumSource
  void aChangeToAnyByteCostsOnlyItsOwnBlock(Output output) throws IOException {
    HandMadeArchive archive = tables(4);
    byte[] whole = archive.bytes(output);
    for (int damaged = 0; damaged < archive.count(); damaged++) {
      for (int at = archive.start(damaged); at < archive.start(damaged + 1); at++) {
        for (int change : new int[] {1, 16 + random.nextInt(239)}) {
          byte[] file = whole.clone();
          file[at] = (byte) (file[at] + change);
          assertAllBut(damaged, archive, file, ByteSource.Access.LOCAL);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void bytesLostFromTheMiddleShiftTheRestButCostOneBlock(Output output) throws IOException {
    HandMadeArchive archive = tables(4);
    byte[] whole = archive.bytes(output);
    int cut = archive.start(1) + 15;
    byte[] file =
        join(Arrays.copyOf(whole, cut), Arrays.copyOfRange(whole, cut + 13, whole.length));
    for (ByteSource.Access access : ByteSource.Access.values()) {
      assertAllBut(1, archive, file, access);
    }
  }

  @Test
  void aDamagedBlockNeverYieldsTheNextOnesBytes() throws IOException {
    HandMadeArchive archive = tables(3);
    byte[] file = archive.bytes(Output.PIPED);
    System.arraycopy(
        integer(archive.start(1) - archive.start(0) - 30), 0, file, archive.start(0) + 31, 5);
    try (OpenArea open = OpenArea.of(file, Locator.AUTO).expectAll(ReadPurpose.SALVAGE);
        Block block = open.area.open(open.entries.get(0))) {
      assertThat(block.next().remaining()).isEqualTo(20);
      assertThatThrownBy(block::next).hasMessageContaining("runs past the end");
    }
  }

  @Test
  void aTruncatedDumpIsNotCompletedFromTheOneAppendedToIt() throws IOException {
    HandMadeArchive archive = tables(3);
    byte[] start = Arrays.copyOf(archive.bytes(Output.PIPED), archive.start(1) + 20);
    byte[] file = join(start, tables(3).bytes(Output.PIPED));
    try (OpenArea open = OpenArea.of(file, Locator.AUTO).expectAll(ReadPurpose.SALVAGE)) {
      open.assertReads(0, archive);
      assertThatThrownBy(() -> open.read(2))
          .isInstanceOf(CorruptArchiveException.class)
          .hasMessageContaining("public.t2");
      assertThat(open.area.storedSize(open.entries.get(2))).isZero();
    }
  }

  @Test
  void aHeaderThatALargeObjectImitatesIsNotBelieved() throws IOException {
    byte[] fake =
        join(
            integer(0),
            new byte[] {1},
            integer(FIRST_ID + 1),
            integer(1),
            new byte[] {'\n'},
            integer(0));
    HandMadeArchive archive =
        new HandMadeArchive(Compression.NONE)
            .largeObjects(List.of(join(new byte[9], fake)), () -> 16384)
            .table(rows(random, 50), 20)
            .table(rows(random, 50), 20);
    byte[] file = archive.bytes(Output.PIPED);
    file[archive.start(0) + 11] = 9;
    try (OpenArea open = OpenArea.of(file, Locator.AUTO).expectAll(ReadPurpose.SALVAGE)) {
      assertThatThrownBy(() -> open.read(1)).isInstanceOf(CorruptArchiveException.class);
      open.assertReads(2, archive);
    }
  }

  private static void assertAllBut(
      int damaged, HandMadeArchive archive, byte[] file, ByteSource.Access access)
      throws IOException {
    ReadOptions.Builder options = ReadOptions.builder().ioCombineLimit(512);
    try (OpenArea open = new OpenArea(new MemorySource(file, access), options)) {
      open.expectAll(ReadPurpose.SALVAGE);
      for (int block = 0; block < archive.count(); block++) {
        if (block != damaged) {
          open.assertReads(block, archive);
        }
      }
    }
  }

  private HandMadeArchive tables(int count) {
    HandMadeArchive archive = new HandMadeArchive(Compression.NONE);
    for (int table = 0; table < count; table++) {
      archive.table(rows(random, 55), 20);
    }
    return archive;
  }
}
