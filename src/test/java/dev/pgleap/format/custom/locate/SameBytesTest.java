package dev.pgleap.format.custom.locate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.Compression;
import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.locate.HandMadeArchive.Output;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.MemorySource;
import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Whatever the strategy, locator, source and read sizes, each block gives its own bytes. */
class SameBytesTest {
  @Property(tries = 600, seed = "20261225", shrinking = ShrinkingMode.OFF)
  void inMemoryWithShortReads(
      @ForAll long seed,
      @ForAll Locator locator,
      @ForAll Output output,
      @ForAll ByteSource.Access access)
      throws IOException {
    Random random = new Random(seed);
    HandMadeArchive archive = randomArchive(random);
    MemorySource source = new MemorySource(archive.bytes(output), access);
    check(archive, random.nextBoolean() ? source : source.withShortReads(seed), locator, random);
  }

  @Property(tries = 100, seed = "20261225", shrinking = ShrinkingMode.OFF)
  void inFilesWithPrefetchAndDirectIo(
      @ForAll long seed, @ForAll Locator locator, @ForAll Output output) throws IOException {
    Random random = new Random(seed);
    HandMadeArchive archive = randomArchive(random);
    Path file = Files.write(Files.createTempFile("same", ".dump"), archive.bytes(output));
    try {
      check(archive, ByteSource.open(file), locator, random);
    } finally {
      Files.delete(file);
    }
  }

  @Property(seed = "1")
  void inRealArchives(@ForAll Locator locator) throws IOException {
    for (Path file : Fixtures.archives("*.dump")) {
      byte[] bytes = Files.readAllBytes(file);
      ByteSource pipe = new MemorySource(bytes, ByteSource.Access.FORWARD);
      try (OpenArea inOrder =
              new OpenArea(pipe, ReadOptions.builder()).expectAll(ReadPurpose.EXACT);
          OpenArea located = OpenArea.of(bytes, locator)) {
        for (int block = located.entries.size() - 1; block >= 0; block--) {
          assertThat(OpenArea.same(located.read(block), inOrder.read(block)))
              .as("%s", file)
              .isTrue();
        }
        assertThat(located.area.trailingBytes()).isEqualTo(inOrder.area.trailingBytes());
        assertThat(located.area.trailingBytes().kind()).isEqualTo(TrailingBytes.Kind.NOTHING);
      }
    }
  }

  private static void check(
      HandMadeArchive archive, ByteSource source, Locator locator, Random random)
      throws IOException {
    List<Integer> wanted = new ArrayList<>(IntStream.range(0, archive.count()).boxed().toList());
    Collections.shuffle(wanted, random);
    int[] blocks =
        wanted.stream()
            .limit(1L + random.nextInt(wanted.size()))
            .mapToInt(block -> block)
            .toArray();
    try (OpenArea open = new OpenArea(source, randomOptions(random).locator(locator))) {
      List<ReadPurpose> purposes = List.of(ReadPurpose.values());
      open.expect(purposes.get(random.nextInt(purposes.size())), blocks);
      for (int block : blocks) {
        open.assertReads(block, archive);
        assertThat(open.area.offset(open.entries.get(block))).isEqualTo(archive.start(block));
      }
      assertThat(open.area.trailingBytes().blocksEnd()).isEqualTo(archive.start(archive.count()));
      assertThat(open.warnings()).allMatch(warning -> warning.contains("does not apply"));
    }
  }

  private static ReadOptions.Builder randomOptions(Random random) {
    SkipStrategy[] strategies = {
      SkipStrategy.SEEK,
      SkipStrategy.READ,
      SkipStrategy.HYBRID,
      SkipStrategy.hybrid(random.nextInt(1 << random.nextInt(15))),
      gap -> gap % 2 == 0 ? SkipStrategy.Move.SEEK : SkipStrategy.Move.READ
    };
    return ReadOptions.builder()
        .skip(strategies[random.nextInt(strategies.length)])
        .ioCombineLimit(512 + random.nextInt(1 << random.nextInt(16)))
        .ioConcurrency(1 + random.nextInt(6))
        .prefetch(random.nextBoolean())
        .directIo(random.nextBoolean());
  }

  static HandMadeArchive randomArchive(Random random) {
    boolean plain = random.nextBoolean();
    HandMadeArchive archive = new HandMadeArchive(plain ? Compression.NONE : Compression.GZIP);
    int typical = 1 + random.nextInt(1 << random.nextInt(3, 16));
    IntSupplier chunks = plain ? () -> 1 + random.nextInt(typical) : () -> typical;
    boolean withLargeObjects = random.nextInt(3) == 0;
    for (int blocks = 1 + random.nextInt(7); blocks > 0; blocks--) {
      int length = random.nextInt(1 << random.nextInt(8, 17));
      if (withLargeObjects && random.nextBoolean()) {
        List<byte[]> objects = new ArrayList<>();
        for (int count = random.nextInt(5); count > 0; count--) {
          objects.add(HandMadeArchive.noise(random, random.nextInt(3) * length / 4));
        }
        archive.largeObjects(objects, chunks);
      } else {
        archive.table(
            plain
                ? HandMadeArchive.rows(random, length)
                : HandMadeArchive.noise(random, length + 1),
            chunks);
      }
    }
    return archive;
  }
}
