package dev.pgleap.format.custom.locate;

import static dev.pgleap.format.custom.locate.HandMadeArchive.noise;
import static dev.pgleap.format.custom.locate.HandMadeArchive.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Compression;
import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.custom.locate.HandMadeArchive.Output;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.ByteSource.Access;
import dev.pgleap.io.MemorySource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Several threads, or several open blocks, on one data area. */
class SharingTest {
  private final Random random = new Random(5);
  private final HandMadeArchive archive = new HandMadeArchive(Compression.NONE);

  SharingTest() {
    for (int table = 0; table < 40; table++) {
      archive.table(rows(random, random.nextInt(20_000)), 90);
    }
    archive.largeObjects(List.of(noise(random, 3000), new byte[0], noise(random, 10)), () -> 700);
  }

  @ParameterizedTest
  @EnumSource
  void loadersAndASizerWalkNoByteTwice(Access access) throws Exception {
    byte[] file = archive.bytes(Output.PIPED);
    ExecutorService threads = Executors.newFixedThreadPool(5);
    try {
      for (int round = 0; round < 10; round++) {
        Locator locator = round % 2 == 0 ? Locator.WALK : Locator.PARALLEL;
        ReadOptions.Builder options = ReadOptions.builder().locator(locator).ioCombineLimit(1024);
        try (OpenArea open = new OpenArea(new MemorySource(file, access), options)) {
          open.expectAll(ReadPurpose.EXACT);
          for (Future<Object> done : threads.invokeAll(work(open))) {
            done.get();
          }
          assertThat(open.stats().bytesWalked())
              .isLessThanOrEqualTo(file.length - archive.start(0));
        }
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aPipeKeepsTheRestOfABlockThatIsOvertaken() throws IOException {
    try (OpenArea open = pipe().expect(ReadPurpose.EXACT, 1, 3, 5);
        Block overtaken = open.area.open(open.entries.get(1))) {
      ByteBuffer lent = overtaken.next();
      open.assertReads(5, archive);
      byte[] first = new byte[lent.remaining()];
      lent.get(first);
      assertThat(HandMadeArchive.join(first, OpenArea.rest(overtaken)))
          .isEqualTo(archive.streams(1).get(0));
      open.assertReads(3, archive);
      assertThatThrownBy(() -> open.read(2))
          .hasMessage("memory cannot seek, and has gone past the data of public.t2");
    }
  }

  @Test
  void aPipeCanBeReadTwiceWhenAsked() throws IOException {
    try (OpenArea open = pipe().expect(ReadPurpose.EXACT, 2, 40)) {
      open.area.allowRereading();
      for (int block : new int[] {2, 40, 2, 40}) {
        open.assertReads(block, archive);
      }
      try (Block objects = open.area.open(open.entries.get(40))) {
        long[] oids = {objects.nextOid(), objects.nextOid(), objects.nextOid(), objects.nextOid()};
        assertThat(oids).containsExactly(20_000, 3_111_222_334L, 20_002, 0);
      }
    }
  }

  @Test
  void aTruncatedPipeFailsTheBlockThatItCutsAndThoseAfter() throws IOException {
    byte[] file = Arrays.copyOf(archive.bytes(Output.PIPED), archive.start(3) - 2);
    try (OpenArea open =
        new OpenArea(new MemorySource(file, Access.FORWARD), ReadOptions.builder())) {
      open.expectAll(ReadPurpose.EXACT);
      assertThatThrownBy(() -> open.read(4)).hasMessageContaining("inside the data of public.t2");
      assertThatThrownBy(() -> open.read(2)).hasMessageContaining("inside the data of public.t2");
      open.assertReads(1, archive);
    }
  }

  @Test
  void aClosedAreaStartsNoSearch() throws IOException {
    OpenArea open = OpenArea.of(archive.bytes(Output.PIPED), Locator.WALK);
    open.close();
    assertThatThrownBy(() -> open.area.storedSize(open.entries.get(30)))
        .isInstanceOf(IOException.class);
    assertThat(open.stats().bytesWalked()).isZero();
  }

  private List<Callable<Object>> work(OpenArea open) {
    List<Callable<Object>> work = new ArrayList<>();
    for (int index = 0; index < archive.count(); index++) {
      int block = index;
      work.add(
          () -> {
            open.assertReads(block, archive);
            return block;
          });
    }
    Collections.shuffle(work, random);
    work.add(
        0,
        () -> {
          for (int block = 0; block < archive.count(); block++) {
            long size =
                open.area.forwardOnly() ? -1 : archive.start(block + 1) - archive.start(block);
            assertThat(open.area.storedSize(open.entries.get(block))).isEqualTo(size);
          }
          return 0;
        });
    return work;
  }

  private OpenArea pipe() throws IOException {
    ByteSource source = new MemorySource(archive.bytes(Output.PIPED), Access.FORWARD);
    return new OpenArea(source, ReadOptions.builder().ioCombineLimit(512));
  }
}
