package dev.pgleap.format.custom.locate;

import static dev.pgleap.format.custom.locate.HandMadeArchive.FIRST_ID;
import static dev.pgleap.format.custom.locate.HandMadeArchive.integer;
import static dev.pgleap.format.custom.locate.HandMadeArchive.join;
import static dev.pgleap.format.custom.locate.HandMadeArchive.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Locator;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.locate.HandMadeArchive.Output;
import dev.pgleap.io.ByteSource.Access;
import dev.pgleap.io.MemorySource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a leap is made, what it reads, and archives that are made to mislead it. */
class LeapTest {
  private static final int MEGABYTE = 1 << 20;
  private static final int CHUNK = 4096;
  private static final int STRIDE = CHUNK + 5;
  private static final byte[] NOISE = noise(new Random(1), 20 * MEGABYTE);
  private static final byte[] IMITATION = zlib("imitation");

  /** Two tables that {@code auto} leaps over, each before a tiny one. */
  private static final HandMadeArchive HAYSTACK =
      gzip()
          .table(stream(18 * MEGABYTE), CHUNK)
          .table(zlib("needle"), CHUNK)
          .table(stream(17 * MEGABYTE), CHUNK)
          .table(zlib("last"), CHUNK);

  private static final byte[] HAYSTACK_FILE = HAYSTACK.bytes(Output.PIPED);

  @ParameterizedTest
  @CsvSource({
    "LOCAL, OUTPUT, 110",
    "LOCAL, DATABASE, 110",
    "REMOTE, OUTPUT, 150",
    "REMOTE, DATABASE, 150"
  })
  void autoLeapsForScriptsAndDatabases(Access access, ReadPurpose purpose, int reads)
      throws IOException {
    try (OpenArea open = auto(HAYSTACK_FILE, access).expect(purpose, 3)) {
      open.assertReads(3, HAYSTACK);
      assertThat(open.stats().locator()).isEqualTo("leap");
      assertThat(open.stats().bytesRequested()).isBetween(2L * MEGABYTE, 7L * MEGABYTE / 2);
      assertThat(open.stats().reads()).isBetween(64L, (long) reads);
      open.assertReads(1, HAYSTACK);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"EXACT", "SALVAGE"})
  void whatVouchesForAnArchiveWalksEvenAfterALeap(ReadPurpose purpose) throws IOException {
    try (OpenArea open = auto(HAYSTACK_FILE, Access.LOCAL).expect(ReadPurpose.DATABASE, 3)) {
      open.assertReads(3, HAYSTACK);
      long before = open.stats().bytesWalked();
      open.expect(purpose, 3).assertReads(3, HAYSTACK);
      assertThat(open.stats().bytesWalked() - before)
          .isGreaterThanOrEqualTo(HAYSTACK.start(3) - HAYSTACK.start(0));
    }
  }

  @ParameterizedTest
  @CsvSource({"LOCAL, OUTPUT", "LOCAL, DATABASE", "REMOTE, OUTPUT", "REMOTE, DATABASE"})
  void aWholeRestoreReadsEachByteOnce(Access access, ReadPurpose purpose) throws IOException {
    try (OpenArea open = auto(HAYSTACK_FILE, access).expectAll(purpose)) {
      // Only a download is shared by jobs without any search.
      for (int block : open.area.forwardOnly() ? new int[] {3, 0, 2, 1} : new int[] {0, 1, 2, 3}) {
        open.assertReads(block, HAYSTACK);
      }
      // Looking for a second table of contents costs five bytes.
      assertThat(open.stats().bytesRequested()).isLessThanOrEqualTo(HAYSTACK_FILE.length + 5);
    }
  }

  @Test
  void aDownloadLeapsOnlyOverWhatIsNotWanted() throws IOException {
    try (OpenArea open = auto(HAYSTACK_FILE, Access.REMOTE).expect(ReadPurpose.DATABASE, 1, 2, 3)) {
      for (int block : new int[] {3, 1, 2}) {
        open.assertReads(block, HAYSTACK);
      }
      assertThat(open.stats().bytesRequested()).isLessThan(19 * MEGABYTE);
    }
  }

  @Test
  void aRowOfSmallTablesCostsOnlyAFewReadsMore() throws IOException {
    HandMadeArchive archive = gzip();
    for (int table = 0; table < 200; table++) {
      archive.table(stream(150_000 + table), CHUNK);
    }
    byte[] file = archive.bytes(Output.PIPED);
    try (OpenArea leaping = auto(file, Access.LOCAL).expect(ReadPurpose.DATABASE, 199);
        OpenArea walking = auto(file, Access.LOCAL).expect(ReadPurpose.EXACT, 199)) {
      leaping.assertReads(199, archive);
      walking.assertReads(199, archive);
      assertThat(leaping.stats().locator()).isEqualTo("walk");
      assertThat(leaping.stats().reads() - walking.stats().reads()).isBetween(1L, 10L);
    }
  }

  @ParameterizedTest
  @CsvSource({"LOCAL, 4096", "REMOTE, 4096", "LOCAL, 131072", "REMOTE, 131072"})
  void sizesAreExactWhereverABlockEnds(Access access, int chunk) throws IOException {
    Random random = new Random(chunk);
    HandMadeArchive archive = gzip();
    for (int rest : new int[] {0, 1, chunk - 1, random.nextInt(chunk), random.nextInt(chunk)}) {
      archive.table(
          stream((3 * MEGABYTE + random.nextInt(MEGABYTE)) / chunk * chunk + rest), chunk);
    }
    archive.largeObjects(List.of(zlib("object")), () -> chunk).table(stream(4 * MEGABYTE), chunk);
    byte[] file = archive.bytes(Output.PIPED);
    ReadOptions.Builder options = ReadOptions.builder().locator(Locator.LEAP);
    try (OpenArea open = new OpenArea(new MemorySource(file, access), options)) {
      for (int block = 0; block < archive.count(); block++) {
        assertThat(open.area.storedSize(open.entries.get(block)))
            .isEqualTo(archive.start(block + 1) - archive.start(block));
      }
      assertThat(open.stats().bytesWalked()).isLessThan(6 * 3 * MEGABYTE / 2);
    }
  }

  @Test
  void aLaterBlockThatIsInPhaseByChanceIsNotTakenForThisOne() throws IOException {
    // A last chunk of 4085 bytes, a stream's end and a block's header add up to one stride.
    HandMadeArchive archive =
        gzip()
            .table(stream(700 * CHUNK + 4085), CHUNK)
            .table(stream(8 * MEGABYTE), CHUNK)
            .table(zlib("last"), CHUNK);
    assertThat((archive.start(1) - archive.start(0)) % STRIDE).isZero();
    assertFindsEveryBlock(archive, archive.bytes(Output.PIPED));
  }

  @Test
  void ofTwoJoinedDumpsInPhaseTheFirstIsRead() throws IOException {
    HandMadeArchive first =
        gzip()
            .table(stream(3 * MEGABYTE), CHUNK)
            .table(zlib("first"), CHUNK)
            .table(stream(5 * MEGABYTE), CHUNK);
    HandMadeArchive later =
        gzip()
            .table(stream(12 * MEGABYTE), CHUNK)
            .table(zlib("later"), CHUNK)
            .table(zlib(""), CHUNK);
    byte[] start = first.bytes(Output.PIPED);
    byte[] inPhase = Arrays.copyOf(start, (start.length / STRIDE + 1) * STRIDE);
    assertFindsEveryBlock(first, join(inPhase, later.bytes(Output.PIPED)));
  }

  /** Each forgery would pass but for one check; a test below has one that passes all. */
  @ParameterizedTest
  @ValueSource(ints = {1, 100, 250})
  void oneHeaderMissingFromTheLastMegabyteGivesAForgeryAway(int chunksBeforeEnd)
      throws IOException {
    Forgery forgery = new Forgery(FIRST_ID + 1, IMITATION);
    forgery.file[forgery.end - chunksBeforeEnd * STRIDE + 2]++;
    assertFindsEveryBlock(forgery.archive, forgery.file);
  }

  @Test
  void headersMissingFromTheMiddleGiveAForgeryAway() throws IOException {
    Forgery forgery = new Forgery(FIRST_ID + 1, IMITATION);
    // The first cut of the bisection lies beyond this stretch.
    for (int chunk = 650; chunk < 900; chunk++) {
      forgery.file[forgery.archive.start(0) + 6 + chunk * STRIDE + 2]++;
    }
    assertFindsEveryBlock(forgery.archive, forgery.file);
  }

  @Test
  void anEndMustBeFollowedByTheNextIdAndAZlibStream() throws IOException {
    byte[] badDeflate = {0x78, (byte) 0x9c, -1, -1, -1, -1, -1, -1};
    byte[] withDictionary = {0x78, (byte) 0xbb, 0, 0, 0, 1, 3, 0};
    for (Forgery forgery :
        List.of(
            new Forgery(FIRST_ID + 2, IMITATION),
            new Forgery(FIRST_ID + 1, noise(new Random(2), 50)),
            new Forgery(FIRST_ID + 1, badDeflate),
            new Forgery(FIRST_ID + 1, withDictionary),
            new Forgery(FIRST_ID + 1, new byte[] {0x78}))) {
      assertFindsEveryBlock(forgery.archive, forgery.file);
    }
  }

  @Test
  void aPerfectForgeryMisleadsALeapUntilTheBlockBeforeIsRead(@TempDir Path folder)
      throws IOException {
    Forgery forgery = new Forgery(FIRST_ID + 1, IMITATION);
    try (OpenArea open = misledBy(forgery)) {
      assertThatThrownBy(() -> open.read(0))
          .isInstanceOf(PgleapException.class)
          .hasMessageContaining("a leap found an imitation of it at byte " + (forgery.end + 5));
      open.area.writeIndex(folder.resolve("index"));
    }
    for (ReadOptions.Builder exact :
        List.of(
            ReadOptions.builder().locator(Locator.WALK),
            ReadOptions.builder().offsetIndex(folder.resolve("index")))) {
      try (OpenArea open = new OpenArea(new MemorySource(forgery.file, Access.LOCAL), exact)) {
        assertThat(open.expect(ReadPurpose.DATABASE, 1).read(1)).containsExactly(zlib("true"));
        assertThat(open.warnings()).isEmpty();
      }
    }
  }

  @Test
  void aFileThatIsCutInsideALongBlockIsDamage() throws IOException {
    byte[] file = Arrays.copyOf(HAYSTACK_FILE, 17 * MEGABYTE);
    try (OpenArea open = auto(file, Access.LOCAL).expect(ReadPurpose.DATABASE, 1)) {
      assertThatThrownBy(() -> open.read(1))
          .isInstanceOf(CorruptArchiveException.class)
          .hasMessageContaining("end of file inside the data of public.t0");
    }
  }

  /**
   * Block 2's contents carry on the stride of block 0, end it, and imitate a block. Block 2 is one
   * chunk, so that no true header is in their way.
   */
  private static final class Forgery {
    final HandMadeArchive archive;
    final byte[] file;

    /** Where the imitated end of the stream lies. */
    final int end;

    Forgery(int id, byte[] contents) {
      archive = gzip().table(stream(600 * CHUNK - 100), CHUNK).table(zlib("true"), CHUNK);
      archive.table(stream(15 * MEGABYTE), 16 * MEGABYTE);
      file = archive.bytes(Output.PIPED);
      int first = archive.start(0) + 6;
      end = first + 3500 * STRIDE;
      for (int at = first + 600 * STRIDE; at < end; at += STRIDE) {
        System.arraycopy(integer(CHUNK), 0, file, at, 5);
      }
      // The true last chunk of block 0 is the one place where the stride cannot be carried on.
      byte[] block =
          join(
              integer(0),
              new byte[] {1},
              integer(id),
              integer(contents.length),
              contents,
              integer(0));
      System.arraycopy(block, 0, file, end, block.length);
    }
  }

  /** A random check hits the true last chunk once in a hundred leaps, so it may take a few. */
  private static OpenArea misledBy(Forgery forgery) throws IOException {
    for (int attempt = 0; attempt < 10; attempt++) {
      OpenArea open = OpenArea.of(forgery.file, Locator.LEAP);
      if (OpenArea.same(open.read(1), List.of(IMITATION))) {
        return open;
      }
      open.close();
    }
    throw new AssertionError("the forgery passes no leap, so its variants test nothing");
  }

  private static void assertFindsEveryBlock(HandMadeArchive archive, byte[] file)
      throws IOException {
    for (Access access : List.of(Access.LOCAL, Access.REMOTE)) {
      ReadOptions.Builder options = ReadOptions.builder().locator(Locator.LEAP);
      try (OpenArea open = new OpenArea(new MemorySource(file, access), options)) {
        for (int block = archive.count() - 1; block >= 0; block--) {
          assertThat(open.area.offset(open.entries.get(block))).isEqualTo(archive.start(block));
        }
      }
    }
  }

  private static OpenArea auto(byte[] file, Access access) throws IOException {
    return new OpenArea(new MemorySource(file, access), ReadOptions.builder());
  }

  private static HandMadeArchive gzip() {
    return new HandMadeArchive(Compression.GZIP);
  }

  /** Starts as a zlib stream with a stored block does, which is all that a locator looks at. */
  private static byte[] stream(int length) {
    byte[] bytes = Arrays.copyOf(NOISE, length);
    System.arraycopy(new byte[] {0x78, 1, 0, -1, -1, 0, 0}, 0, bytes, 0, 7);
    return bytes;
  }

  private static byte[] zlib(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DeflaterOutputStream out = new DeflaterOutputStream(bytes)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return bytes.toByteArray();
  }
}
