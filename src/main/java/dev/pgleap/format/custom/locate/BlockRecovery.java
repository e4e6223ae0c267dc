package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Finds every block that damage has left findable, before any is read. Each start is checked
 * against its header, gaps are walked, and where the chain of chunks is broken a {@link HeaderScan}
 * picks it up again.
 */
final class BlockRecovery {
  private final Input input;
  private final Framing framing;
  private final BlockOffsets offsets;
  private final IdleCursors cursors;
  private final @Nullable CorruptArchiveException[] losses;
  private final long[] limits;
  private boolean scanned;

  /** Does the whole search; the caller has the turn. */
  BlockRecovery(
      Input input, Framing framing, BlockOffsets offsets, IdleCursors cursors, Walker walker)
      throws IOException {
    this.input = input;
    this.framing = framing;
    this.offsets = offsets;
    this.cursors = cursors;
    losses = new CorruptArchiveException[framing.count()];
    limits = new long[framing.count()];
    for (int block = 0; block < framing.count(); block++) {
      if (offsets.start(block) != BlockOffsets.UNKNOWN) {
        check(block);
      }
    }
    for (int block = 0; block < framing.count(); block++) {
      if (offsets.start(block) == BlockOffsets.UNKNOWN) {
        recover(block, walker);
      }
    }
    long limit = Long.MAX_VALUE;
    for (int block = framing.count() - 1; block >= 0; block--) {
      limits[block] = limit;
      if (offsets.start(block) != BlockOffsets.UNKNOWN) {
        limit = offsets.start(block);
        losses[block] = null;
      }
    }
  }

  /** Throws if the block could not be found. */
  void checkFound(int block) throws CorruptArchiveException {
    CorruptArchiveException loss = losses[block];
    if (loss != null) {
      throw loss;
    }
  }

  /** Where the next block that was found starts, which no chunk of this one may cross. */
  long limit(int block) {
    return limits[block];
  }

  private void recover(int block, Walker walker) throws IOException {
    int before = offsets.lastKnownUpTo(block);
    long from = before < 0 ? framing.toc().layout().end() : offsets.start(before);
    long damagedHeader = BlockOffsets.UNKNOWN;
    if (block > 0 && before == block - 1) {
      try {
        walker.walk(before, from, block, /* keep= */ true, /* mayLeap= */ false);
        damagedHeader = offsets.start(block);
        check(block);
      } catch (CorruptArchiveException broken) {
        losses[block] = framing.unreachable(block, broken);
      }
    } else if (losses[block] == null) {
      losses[block] =
          framing.damaged(
              block, from, "could not find " + framing.describe(block) + " after damage");
    }
    if (offsets.start(block) == BlockOffsets.UNKNOWN && !scanned && framing.standard()) {
      scanned = true;
      HeaderScan scan = new HeaderScan(input, framing, offsets, from, input.size());
      if (!scan.saw(block)) {
        // Then the chain did end at this block's header, which may now read as a later one's.
        scan.disregard(damagedHeader);
      }
      adoptCertainStarts(scan, before, from);
    }
  }

  private void adoptCertainStarts(HeaderScan scan, int intact, long from) {
    boolean imitable =
        framing.toc().header().compression() != Compression.NONE
            || framing.largeObjectsFrom(Math.max(0, intact));
    long previous = from;
    for (int block = intact + 1; block < framing.count(); block++) {
      long found = scan.certainStart(block, imitable);
      if (found > previous) {
        offsets.reached(block, found);
      }
      previous = Math.max(previous, offsets.start(block));
    }
  }

  private void check(int block) throws IOException {
    long start = offsets.start(block);
    Cursor cursor = cursors.take(start, 0, start + Framing.HEADER_BYTES);
    try {
      framing.readHeader(cursor, block);
    } catch (CorruptArchiveException misplaced) {
      offsets.forget(block);
      losses[block] = misplaced;
    } finally {
      cursors.give(cursor);
    }
  }
}
