package dev.pgleap.format.custom.locate;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Locator;
import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.Ranges;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** The blocks of an archive that can be read at any position. */
final class SeekableArea implements DataArea, ChunkReader.Owner {
  private final Input input;
  private final Framing framing;
  private final IdleCursors cursors;
  private final LocatorMessages messages;
  private final BlockFinder finder;
  private final BlockOffsets offsets;
  private final AtomicLong consumed = new AtomicLong();

  /** Where salvage saw a block end short of the next one's start, by block. */
  private final NavigableMap<Integer, Long> gaps = new ConcurrentSkipListMap<>();

  private volatile Ranges plan;

  SeekableArea(Input input, Cursor afterToc, Toc toc) {
    this.input = input;
    framing = new Framing(input.name(), toc);
    cursors = new IdleCursors(input);
    cursors.give(afterToc);
    messages = new LocatorMessages(input);
    finder =
        new BlockFinder(
            input, framing, cursors, messages, input.context().options().locator(), true);
    offsets = finder.offsets();
    plan = input.newPlan().build();
  }

  @Override
  public void expect(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    BitSet blocks = framing.blocksOf(entries);
    finder.expect(blocks, purpose);
    Ranges.Builder wanted = input.newPlan();
    for (int block = -1; (block = blocks.nextSetBit(block + 1)) >= 0; ) {
      long start = offsets.start(block);
      long end = knownEnd(block);
      if (start == BlockOffsets.UNKNOWN || end == BlockOffsets.UNKNOWN) {
        return;
      }
      wanted.add(start, end);
    }
    plan = wanted.build();
    input.plan(plan);
  }

  @Override
  public boolean forwardOnly() {
    return false;
  }

  @Override
  public boolean followsToc() throws IOException {
    if (framing.count() == 0) {
      return trailingBytes().sound();
    }
    long start = framing.toc().layout().end();
    Cursor cursor = cursors.take(start, 0, start + Framing.HEADER_BYTES);
    try {
      return framing.blockOrEndAt(cursor);
    } finally {
      cursors.give(cursor);
    }
  }

  @Override
  public void allowRereading() {}

  @Override
  public Block open(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    Entered entered = enter(finder, block, true);
    Optional<BlockRecovery> salvage = finder.salvage();
    long limit = salvage.isPresent() ? salvage.get().limit(block) : Long.MAX_VALUE;
    return new ChunkReader(
        framing, block, entered.cursor(), entered.start(), limit, input.context().buffers(), this);
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    Optional<BlockRecovery> salvage = finder.salvage();
    if (salvage.isPresent()) {
      long start = offsets.start(block);
      long end = Math.min(salvage.get().limit(block), input.size());
      return start == BlockOffsets.UNKNOWN ? 0 : Math.max(0, end - start);
    }
    long start = finder.find(block);
    return Math.max(0, (offsets.recorded() ? knownEnd(block) : finder.find(block + 1)) - start);
  }

  @Override
  public long offset(TocEntry entry) throws IOException {
    return checkedStart(finder, framing.blockOf(entry));
  }

  @Override
  public TrailingBytes trailingBytes() throws IOException {
    Map.Entry<Integer, Long> gap = gaps.firstEntry();
    if (gap != null) {
      throw framing.damaged(
          gap.getValue(), "bytes that belong to no entry follow " + framing.describe(gap.getKey()));
    }
    Cursor cursor = cursors.take(checkedEnd(finder));
    try {
      return SecondToc.trailingBytes(cursor, framing);
    } finally {
      cursors.give(cursor);
    }
  }

  @Override
  public void writeIndex(Path file) throws IOException {
    Locator named = input.context().options().locator();
    Locator exact = named == Locator.TAIL || named == Locator.LEAP ? Locator.AUTO : named;
    BlockFinder afresh = new BlockFinder(input, framing, cursors, messages, exact, false);
    try {
      long[] starts = new long[framing.count() + 1];
      for (int block = 0; block < framing.count(); block++) {
        starts[block] = checkedStart(afresh, block);
      }
      starts[framing.count()] = checkedEnd(afresh);
      OffsetIndex.write(file, input, framing, starts);
    } finally {
      afresh.close();
    }
  }

  @Override
  public long storedBytesRead() {
    return consumed.get();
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
    if (finder.salvage().isPresent()
        && next < framing.count()
        && believed > end
        && framing.blockAt(cursor) != next) {
      gaps.put(block, end);
      return;
    }
    if (believed != end && offsets.isHinted(next) && finder.salvage().isEmpty()) {
      finder.distrustHints(next);
    }
    offsets.reached(next, end);
  }

  @Override
  public void released(Cursor cursor) {
    cursors.give(cursor);
  }

  @Override
  public boolean mustWalkFor(List<TocEntry> entries) {
    int last = framing.blocksOf(entries).length() - 1;
    return last >= 0 && offsets.start(last) == BlockOffsets.UNKNOWN && finder.walks();
  }

  /** Notes a start that another pass over the same file has come to. */
  void found(int block, long start) {
    offsets.reached(block, start);
  }

  /** A cursor just past the header at {@code start}. */
  private record Entered(Cursor cursor, long start) {}

  private Entered enter(BlockFinder by, int block, boolean toRead) throws IOException {
    while (true) {
      long start = by.find(block);
      long end = toRead ? knownEnd(block) : start + Framing.HEADER_BYTES;
      Cursor cursor = cursors.take(start, Math.max(end, plan.endOfRunAt(start)), end);
      try {
        framing.readHeader(cursor, block);
        return new Entered(cursor, start);
      } catch (CorruptArchiveException misplaced) {
        cursor.close();
        if (by.offsets().isHinted(block)) {
          by.distrustHints(block);
        } else if (by.offsets().start(block) == start) {
          throw misplaced;
        }
      }
    }
  }

  private long checkedStart(BlockFinder by, int block) throws IOException {
    Entered entered = enter(by, block, false);
    cursors.give(entered.cursor());
    return entered.start();
  }

  /** No header can vouch for the end of the last block, so a hint at it is not enough. */
  private long checkedEnd(BlockFinder by) throws IOException {
    int end = framing.count();
    if (end > 0) {
      checkedStart(by, end - 1);
    }
    if (by.offsets().isHinted(end)) {
      by.offsets().forget(end);
    }
    return by.find(end);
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
