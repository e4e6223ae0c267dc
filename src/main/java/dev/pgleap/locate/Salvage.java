package dev.pgleap.locate;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Finds every block that damage has left findable, before any is read. Each start is checked
 * against its header, gaps are walked, and where the chain is broken a {@link HeaderScan} picks it
 * up again.
 */
final class Salvage {
  private final Input input;
  private final Framing framing;
  private final Offsets offsets;
  private final IdleCursors cursors;
  private final @Nullable CorruptArchiveException[] losses;
  private final long[] limits;
  private boolean scanned;

  /** Does the whole search; the caller has the turn. */
  Salvage(Input input, Framing framing, Offsets offsets, IdleCursors cursors, Walker walker)
      throws IOException {
    this.input = input;
    this.framing = framing;
    this.offsets = offsets;
    this.cursors = cursors;
    losses = new CorruptArchiveException[framing.count()];
    limits = new long[framing.count()];
    for (int block = 0; block < framing.count(); block++) {
      if (offsets.start(block) != Offsets.UNKNOWN) {
        check(block);
      }
    }
    for (int block = 0; block < framing.count(); block++) {
      if (offsets.start(block) == Offsets.UNKNOWN) {
        recover(block, walker);
      }
    }
    long limit = Long.MAX_VALUE;
    for (int block = framing.count() - 1; block >= 0; block--) {
      limits[block] = limit;
      if (offsets.start(block) != Offsets.UNKNOWN) {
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
    long scanFrom = before < 0 ? framing.toc().layout().end() : offsets.start(before);
    if (block > 0 && before == block - 1) {
      try {
        walker.walk(before, scanFrom, block, true);
        long chainEnd = offsets.start(block);
        check(block);
        if (offsets.start(block) == Offsets.UNKNOWN && !headerWithin(block, scanFrom, chainEnd)) {
          scanFrom = chainEnd; // The header itself is damaged, and may now read as a later one.
        }
      } catch (CorruptArchiveException broken) {
        losses[block] = framing.unreachable(block, broken);
      }
    } else if (losses[block] == null) {
      losses[block] =
          framing.damaged(
              scanFrom, "could not find " + framing.describe(block) + " after earlier damage");
    }
    if (offsets.start(block) == Offsets.UNKNOWN && !scanned && framing.standard()) {
      scanAfter(before, scanFrom);
    }
  }

  private boolean headerWithin(int block, long from, long to) throws IOException {
    return new HeaderScan(input, framing, offsets, from, to).saw(block);
  }

  private void scanAfter(int intact, long from) throws IOException {
    scanned = true;
    HeaderScan scan = new HeaderScan(input, framing, offsets, from, input.size());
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
