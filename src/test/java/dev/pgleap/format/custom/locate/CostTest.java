package dev.pgleap.format.custom.locate;

import static dev.pgleap.format.custom.locate.HandMadeArchive.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.pgleap.api.Compression;
import dev.pgleap.api.IoStats;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.locate.HandMadeArchive.Output;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.ByteSource.Access;
import dev.pgleap.io.MemorySource;
import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What {@code auto} chooses and how much is read, by counts that hold on any machine. */
class CostTest {
  private static final int MEGABYTE = 1 << 20;
  private static final byte[] ROWS = rows(new Random(1), MEGABYTE);

  private static HandMadeArchive haystack(Compression compression, int megabytes, int chunkSize) {
    HandMadeArchive archive = new HandMadeArchive(compression);
    for (int table = 0; table < megabytes; table++) {
      archive.table(ROWS, chunkSize);
    }
    return archive.table(rows(new Random(2), 10), chunkSize);
  }

  private static IoStats readLast(
      HandMadeArchive archive, ByteSource source, ReadOptions.Builder options, ReadPurpose purpose)
      throws IOException {
    try (OpenArea open = new OpenArea(source, options)) {
      open.expect(purpose, archive.count() - 1).assertReads(archive.count() - 1, archive);
      return open.stats();
    }
  }

  @Test
  void autoReadsWhereSeeksAreSlowAndSeeksWhereBandwidthIsLow() throws IOException {
    HandMadeArchive archive = haystack(Compression.ZSTD, 36, 65536);
    byte[] file = archive.bytes(Output.PIPED);
    MemorySource spinning = new MemorySource(file, Access.LOCAL).withCosts(8_000_000, 5_000);
    IoStats reading = readLast(archive, spinning, ReadOptions.builder(), ReadPurpose.EXACT);
    assertThat(reading.skip()).isEqualTo("read");
    assertThat(reading.seeks()).isLessThan(25);

    MemorySource narrow = new MemorySource(file, Access.LOCAL).withCosts(50_000, 100_000);
    IoStats seeking = readLast(archive, narrow, ReadOptions.builder(), ReadPurpose.EXACT);
    assertThat(seeking.skip()).isEqualTo("seek");
    assertThat(seeking.bytesRequested()).isLessThan(file.length / 5);
  }

  @ParameterizedTest
  @CsvSource({"50000, parallel", "8000000, walk"})
  void directReadsComeFromSeveralPlacesOnlyWhereSeeksAreCheap(long seekNanos, String locator)
      throws IOException {
    HandMadeArchive archive = haystack(Compression.ZSTD, 36, 1000);
    MemorySource source =
        new MemorySource(archive.bytes(Output.PIPED), Access.LOCAL).withCosts(seekNanos, 1_000);
    IoStats stats =
        readLast(archive, source, ReadOptions.builder().directIo(true), ReadPurpose.EXACT);
    assertThat(stats.skip()).isEqualTo("read");
    assertThat(stats.locator()).isEqualTo(locator);
  }

  @ParameterizedTest
  @CsvSource({"NONE, --locate=tail", "ZSTD, after \"pgleap index\""})
  void aWalkOfSecondsNamesAFasterWay(Compression compression, String advice) throws IOException {
    HandMadeArchive archive = haystack(compression, 3, 4096);
    assertThat(hintsAfterReadingLast(archive, 1_000_000)).singleElement(STRING).startsWith(advice);
    assertThat(hintsAfterReadingLast(archive, 100_000)).isEmpty();
  }

  private static List<String> hintsAfterReadingLast(HandMadeArchive archive, long nanosPerKilobyte)
      throws IOException {
    MemorySource source =
        new MemorySource(archive.bytes(Output.PIPED), Access.LOCAL).withCosts(0, nanosPerKilobyte);
    try (OpenArea open = new OpenArea(source, ReadOptions.builder())) {
      open.expect(ReadPurpose.EXACT, archive.count() - 1).assertReads(archive.count() - 1, archive);
      return open.hints();
    }
  }

  @Test
  void aSmallArchiveIsNotTimed() throws IOException {
    HandMadeArchive archive = haystack(Compression.ZSTD, 4, 1000);
    byte[] file = archive.bytes(Output.PIPED);
    IoStats stats =
        readLast(
            archive,
            new MemorySource(file, Access.LOCAL),
            ReadOptions.builder(),
            ReadPurpose.EXACT);
    assertThat(stats.seeks()).isZero();
    assertThat(stats.bytesRequested()).isLessThanOrEqualTo(file.length + 5);
  }

  @Test
  void hybridReadsGapsUpToAndIncludingItsDistance() throws IOException {
    HandMadeArchive archive = haystack(Compression.ZSTD, 2, 16384);
    ByteSource source = new MemorySource(archive.bytes(Output.PIPED), Access.LOCAL);
    ReadOptions.Builder options = ReadOptions.builder().skip(SkipStrategy.hybrid(16384));
    assertThat(readLast(archive, source, options, ReadPurpose.OUTPUT).seeks()).isZero();
    IoStats seeking =
        readLast(archive, source, options.skip(SkipStrategy.hybrid(16383)), ReadPurpose.OUTPUT);
    assertThat(seeking.seeks()).isGreaterThan(100);
    assertThat(seeking.locator()).isEqualTo("walk");
  }

  @Test
  void autoUsesTailForOutputButNeverForADatabase() throws IOException {
    HandMadeArchive archive = haystack(Compression.NONE, 3, 100);
    ByteSource source = new MemorySource(archive.bytes(Output.PIPED), Access.LOCAL);
    IoStats script = readLast(archive, source, ReadOptions.builder(), ReadPurpose.OUTPUT);
    assertThat(script.locator()).isEqualTo("tail");
    assertThat(script.bytesRequested()).isLessThan(MEGABYTE / 4);
    assertThat(readLast(archive, source, ReadOptions.builder(), ReadPurpose.DATABASE).locator())
        .isEqualTo("walk");
  }

  @Test
  void realRedirectedDumpsAreLocatedByTheirTrailer() throws IOException {
    for (Path file : Fixtures.archives("*-redirected.dump")) {
      try (OpenArea open = new OpenArea(ByteSource.open(file), ReadOptions.builder())) {
        open.read(open.entries.size() - 1);
        assertThat(open.stats().locator()).isEqualTo("trailer");
        assertThat(open.stats().bytesWalked()).isZero();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSerialRestoreReadsEachByteOnce(Access access) throws IOException {
    HandMadeArchive archive = haystack(Compression.NONE, 3, 100);
    for (int table = 0; table < 300; table++) {
      archive.table(rows(new Random(table), 1000), 100);
    }
    for (Output output : Output.values()) {
      byte[] file = archive.bytes(output);
      try (OpenArea open = new OpenArea(new MemorySource(file, access), ReadOptions.builder())) {
        open.expectAll(ReadPurpose.OUTPUT);
        for (int block = 0; block < archive.count(); block++) {
          open.assertReads(block, archive);
        }
        // Looking for a second table of contents costs five bytes.
        assertThat(open.stats().bytesRequested()).isLessThanOrEqualTo(file.length + 5);
        assertThat(open.stats().reads()).isLessThan(40);
        assertThat(open.stats().bytesWalked()).isZero();
        assertThat(open.area.storedBytesRead())
            .isEqualTo(archive.start(archive.count()) - archive.start(0));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSmallTableOfARemoteArchiveTakesAFewSmallRequests(Output output) throws IOException {
    HandMadeArchive archive = haystack(Compression.NONE, 12, 100);
    ByteSource source = new MemorySource(archive.bytes(output), Access.REMOTE);
    IoStats stats = readLast(archive, source, ReadOptions.builder(), ReadPurpose.OUTPUT);
    assertThat(stats.reads()).isLessThanOrEqualTo(5);
    assertThat(stats.bytesRequested()).isLessThan(MEGABYTE / 2);
  }

  @Test
  void aRemoteWalkReadsThroughInLargeRequests() throws IOException {
    HandMadeArchive archive = haystack(Compression.ZSTD, 12, 131072);
    byte[] file = archive.bytes(Output.PIPED);
    ByteSource source = new MemorySource(file, Access.REMOTE);
    IoStats stats = readLast(archive, source, ReadOptions.builder(), ReadPurpose.EXACT);
    assertThat(stats.reads()).isLessThan(20);
    assertThat(stats.bytesRequested()).isLessThanOrEqualTo(file.length);
    assertThat(stats.prefetch()).isTrue();
  }

  @Test
  void aRemoteRestoreWithoutOffsetsIsOneDownloadInAnyOrder() throws IOException {
    HandMadeArchive archive = haystack(Compression.NONE, 3, 100);
    byte[] file = archive.bytes(Output.PIPED);
    try (OpenArea open =
        new OpenArea(new MemorySource(file, Access.REMOTE), ReadOptions.builder())) {
      assertThat(open.expectAll(ReadPurpose.EXACT).area.forwardOnly()).isTrue();
      for (int block : new int[] {2, 0, 3, 1}) {
        open.assertReads(block, archive);
      }
      assertThat(open.stats().bytesRequested()).isEqualTo(file.length);
      open.assertReads(1, archive);
      assertThat(open.stats().bytesWalked()).isZero();
    }
  }
}
