package dev.pgleap.format.custom.locate;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.Ranges;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** The blocks of an archive that can be read at any position. */
final class SeekableBlocks implements ChunkReader.Owner, Closeable {
  private final Input input;
  private final Framing framing;
  private final IdleCursors cursors;
  private final ReadOptions options;
  private final BlockFinder finder;
  private final BlockOffsets offsets;
  private final AtomicLong consumed;

  /** Where salvage saw a block end short of the next one's start, by block. */
  private final NavigableMap<Integer, Long> gaps = new ConcurrentSkipListMap<>();

  private volatile Ranges plan;

  SeekableBlocks(
      Input input, Cursor afterToc, Framing framing, ReadOptions options, AtomicLong consumed) {
    this.input = input;
    this.framing = framing;
    this.options = options;
    this.consumed = consumed;
    cursors = new IdleCursors(input);
    cursors.give(afterToc);
    finder = new BlockFinder(input, framing, cursors, options);
    offsets = finder.offsets();
    plan = input.newPlan();
  }

  /** These blocks, or the same with nothing known if the purpose may not rely on what is. */
  SeekableBlocks suitedTo(ReadPurpose purpose) {
    return finder.suits(purpose) ? this : afresh();
  }

  void expect(BitSet blocks, ReadPurpose purpose) throws IOException {
    finder.expect(blocks, purpose);
    Ranges wanted = input.newPlan();
    for (int block = -1; (block = blocks.nextSetBit(block + 1)) >= 0; ) {
      long start = offsets.start(block);
      long end = knownEnd(block);
      if (start == BlockOffsets.UNKNOWN || end == BlockOffsets.UNKNOWN) {
        return;
      }
      wanted.add(start, end);
    }
    plan = wanted;
    input.plan(plan);
  }

  boolean startsWithBlock() throws IOException {
    long start = framing.toc().layout().end();
    Cursor cursor = cursors.take(start, 0, start + Framing.HEADER_BYTES);
    try {
      return framing.blockOrEndAt(cursor);
    } finally {
      cursors.give(cursor);
    }
  }

  Block open(int block) throws IOException {
    Entered entered = enter(block, true);
    long limit = finder.recovery().map(found -> found.limit(block)).orElse(Long.MAX_VALUE);
    return new ChunkReader(
        framing, block, entered.cursor(), entered.start(), limit, input.context().buffers(), this);
  }

  long size(int block) throws IOException {
    Optional<BlockRecovery> recovery = finder.recovery();
    if (recovery.isPresent()) {
      long start = offsets.start(block);
      long end = Math.min(recovery.get().limit(block), input.size());
      return start == BlockOffsets.UNKNOWN ? 0 : Math.max(0, end - start);
    }
    long start = finder.find(block);
    return Math.max(0, (offsets.recorded() ? knownEnd(block) : finder.find(block + 1)) - start);
  }

  TrailingBytes trailingBytes() throws IOException {
    Map.Entry<Integer, Long> gap = gaps.firstEntry();
    if (gap != null) {
      throw framing.damaged(
          gap.getValue(), "bytes that belong to no entry follow " + framing.describe(gap.getKey()));
    }
    Cursor cursor = cursors.take(checkedEnd());
    try {
      return SecondToc.trailingBytes(cursor, framing);
    } finally {
      cursors.give(cursor);
    }
  }

  /** The start of each block and the end of the last, found anew without an index or a guess. */
  long[] exactStarts() throws IOException {
    SeekableBlocks exact = afresh();
    try {
      exact.finder.useOnlyExactLocators();
      long[] starts = new long[framing.count() + 1];
      for (int block = 0; block < framing.count(); block++) {
        starts[block] = exact.start(block);
      }
      starts[framing.count()] = exact.checkedEnd();
      return starts;
    } finally {
      exact.finder.close();
    }
  }

  @Override
  public void close() throws IOException {
    finder.close();
    input.close();
  }

  @Override
  public void consumed(long bytes) {
    consumed.addAndGet(bytes);
  }

  /** A damaged length can land on a later block's chunk, and so end in a way that looks right. */
  @Override
  public void ended(int block, Cursor cursor) throws IOException {
    long end = cursor.position();
    int next = block + 1;
    long believed = offsets.start(next);
    if (finder.hasLeapt()
        && believed != end
        && believed != BlockOffsets.UNKNOWN
        && framing.blockAt(cursor) == next) {
      throw new PgleapException(
          "%s: %s starts at byte %s, but a leap found an imitation of it at byte %s"
              .formatted(input.name(), framing.describe(next), end, believed),
          "discard what this run has restored, and run it again with --locate=walk");
    }
    boolean agreed = believed == end && (offsets.recorded() || offsets.isHinted(next));
    if (!agreed
        && next < framing.count()
        && framing.standard()
        && framing.blockAt(cursor) != next) {
      long start = offsets.start(block);
      if (start != BlockOffsets.UNKNOWN
          && new HeaderScan(input, framing, offsets, start, end).saw(next)) {
        throw framing.overrun(end, block);
      }
    }
    if (finder.recovery().isPresent()
        && next < framing.count()
        && believed > end
        && framing.blockAt(cursor) != next) {
      gaps.put(block, end);
      return;
    }
    if (believed != end && offsets.isHinted(next) && finder.recovery().isEmpty()) {
      finder.distrustHints(next);
    }
    offsets.reached(next, end);
  }

  @Override
  public void released(Cursor cursor) {
    cursors.give(cursor);
  }

  boolean mustWalkFor(BitSet blocks) {
    int last = blocks.length() - 1;
    return last >= 0 && offsets.start(last) == BlockOffsets.UNKNOWN && finder.walks();
  }

  BlockFinder finder() {
    return finder;
  }

  /** A cursor just past the header at {@code start}. */
  private record Entered(Cursor cursor, long start) {}

  private SeekableBlocks afresh() {
    return new SeekableBlocks(input, input.cursor(0), framing, options, consumed);
  }

  private Entered enter(int block, boolean toRead) throws IOException {
    while (true) {
      long start = finder.find(block);
      long end = toRead ? knownEnd(block) : start + Framing.HEADER_BYTES;
      Cursor cursor = cursors.take(start, Math.max(end, plan.endOfRunAt(start)), end);
      try {
        framing.readHeader(cursor, block);
        return new Entered(cursor, start);
      } catch (CorruptArchiveException misplaced) {
        cursor.close();
        if (offsets.isHinted(block)) {
          finder.distrustHints(block);
        } else if (offsets.start(block) == start) {
          throw misplaced;
        }
      }
    }
  }

  /** Where a block starts, checked against its header. */
  long start(int block) throws IOException {
    Entered entered = enter(block, false);
    cursors.give(entered.cursor());
    return entered.start();
  }

  /** No header can vouch for the end of the last block, so a hint at it is not enough. */
  private long checkedEnd() throws IOException {
    int end = framing.count();
    if (end > 0) {
      start(end - 1);
    }
    if (offsets.isHinted(end)) {
      offsets.forget(end);
    }
    return finder.find(end);
  }

  /** Where a block ends as far as is known without a search, or {@link BlockOffsets#UNKNOWN}. */
  private long knownEnd(int block) {
    long next = offsets.start(block + 1);
    boolean lastRecorded = offsets.recorded() && block + 1 == framing.count();
    return next == BlockOffsets.UNKNOWN && lastRecorded
        ? input.size()
        : Math.min(next, input.size());
  }
}
