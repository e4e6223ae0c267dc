package dev.pgleap.format.custom.locate;

import static dev.pgleap.format.custom.locate.HandMadeArchive.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.locate.HandMadeArchive.Output;
import dev.pgleap.io.ByteSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OffsetIndexTest {
  @TempDir Path folder;
  private final HandMadeArchive archive = archive(5000, 6000);
  private Path file;
  private Path index;

  private static HandMadeArchive archive(int firstLength, int secondLength) {
    return new HandMadeArchive(Compression.ZSTD)
        .table(noise(new Random(1), firstLength), 100)
        .table(noise(new Random(2), secondLength), 100)
        .table(noise(new Random(3), 5000), 100);
  }

  @BeforeEach
  void writeIndex() throws IOException {
    file = Files.write(folder.resolve("a.dump"), archive.bytes(Output.PIPED));
    index = DataArea.indexBeside(file);
    try (OpenArea open = open(ReadOptions.builder())) {
      open.area.writeIndex(index);
    }
  }

  @Test
  void isPickedUpBesideTheArchiveOrWhereNamed() throws IOException {
    assertThat(index).hasFileName("a.dump.pgleap-index");
    assertUsed(ReadOptions.builder());
    assertUsed(ReadOptions.builder().offsetIndex(Files.move(index, folder.resolve("elsewhere"))));
  }

  @Test
  void isIgnoredForAnotherDumpOfTheSameSize() throws IOException {
    Files.write(file, archive(5000, 6000).createdAtSecond(1).bytes(Output.PIPED));
    assertWalks(archive, "it is for another archive");
  }

  @Test
  void isGivenUpWhenOnlyAHeaderGivesItAway() throws IOException {
    HandMadeArchive swapped = archive(6000, 5000);
    Files.write(file, swapped.bytes(Output.PIPED));
    assertWalks(swapped, "is not where the index puts it");
  }

  @Test
  void aNamedIndexThatIsMissingIsWarnedOf() throws IOException {
    try (OpenArea open = open(ReadOptions.builder().offsetIndex(folder.resolve("none")))) {
      open.assertReads(2, archive);
      assertThat(open.warnings()).singleElement().asString().endsWith("No such file or directory");
    }
  }

  @Test
  void everyTruncationAndSeededChangeIsNoticed() throws IOException {
    byte[] good = Files.readAllBytes(index);
    Random random = new Random(11);
    for (int at = 0; at < good.length; at++) {
      Files.write(index, Arrays.copyOf(good, at));
      assertWalks(archive, "ignoring the index");
      byte[] changed = good.clone();
      changed[at] = (byte) (changed[at] + 1 + random.nextInt(255));
      Files.write(index, changed);
      assertWalks(archive, "ignoring the index");
    }
  }

  @Test
  void seededChangesUnderARightChecksumStillGiveTheRightBytes() throws IOException {
    byte[] good = Files.readAllBytes(index);
    Random random = new Random(12);
    for (int round = 0; round < 400; round++) {
      byte[] changed = good.clone();
      changed[random.nextInt(good.length - 4)] = (byte) random.nextInt();
      CRC32 crc = new CRC32();
      crc.update(changed, 0, good.length - 4);
      Files.write(
          index, ByteBuffer.wrap(changed).putInt(good.length - 4, (int) crc.getValue()).array());
      try (OpenArea open = open(ReadOptions.builder())) {
        int block = random.nextInt(3);
        open.expect(ReadPurpose.EXACT, block).assertReads(block, archive);
      }
    }
  }

  @Test
  void aTruncatedArchiveGetsNoIndexAndKeepsTheOldOne() throws IOException {
    byte[] old = Files.readAllBytes(index);
    Files.write(file, Arrays.copyOf(archive.bytes(Output.PIPED), archive.start(3) - 1));
    try (OpenArea open = open(ReadOptions.builder())) {
      assertThatThrownBy(() -> open.area.writeIndex(index))
          .isInstanceOf(CorruptArchiveException.class);
    }
    assertThat(index).hasBinaryContent(old);
  }

  private void assertUsed(ReadOptions.Builder options) throws IOException {
    try (OpenArea open = open(options)) {
      open.assertReads(2, archive);
      assertThat(open.stats().locator()).isEqualTo("index");
      assertThat(open.stats().bytesWalked()).isZero();
    }
  }

  private void assertWalks(HandMadeArchive contents, String warning) throws IOException {
    try (OpenArea open = open(ReadOptions.builder())) {
      open.assertReads(1, contents);
      assertThat(open.warnings()).singleElement().asString().contains(warning);
      assertThat(open.stats().locator()).isEqualTo("walk");
    }
  }

  private OpenArea open(ReadOptions.Builder options) throws IOException {
    return new OpenArea(ByteSource.open(file), options);
  }
}
