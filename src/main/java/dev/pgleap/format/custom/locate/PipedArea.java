package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.format.Block;
import dev.pgleap.format.PipeBacklog;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.Spool;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of an archive that only goes forward. The block at the head of the pipe is read
 * straight from it. To reach a later one, what is still wanted of the earlier ones goes to a {@link
 * PipeBacklog}, a run at a time, so that their readers never stall.
 */
final class PipedArea implements DataArea, ChunkReader.Owner {
  /** Hears where each block starts as the pipe comes to it. */
  @FunctionalInterface
  interface StartListener {
    void reached(int block, long start);
  }

  private final Input input;
  private final IoContext context;
  private final Cursor cursor;
  private final Framing framing;
  private final PipeBacklog backlog;
  private final StartListener onBlockStart;
  private final AtomicLong consumed = new AtomicLong();

  // Guarded by the backlog's lock, as is the cursor.
  private final BitSet expected = new BitSet();
  private final long[] starts;
  private final PipeBacklog.@Nullable Stored[] kept;
  private int head = -1;
  private boolean rereading;
  private @Nullable IOException failure;
  private @Nullable TrailingBytes trailingBytes;

  /** BlockRecovery has to go back over damage, so it reads a spooled copy of the whole pipe. */
  private volatile @Nullable DataArea copy;

  PipedArea(Input input, Cursor afterToc, Toc toc, StartListener onBlockStart) {
    this.onBlockStart = onBlockStart;
    this.input = input;
    context = input.context();
    cursor = afterToc;
    framing = new Framing(input.name(), toc);
    backlog = new PipeBacklog(input.name(), context.buffers(), consumed);
    starts = new long[framing.count() + 1];
    kept = new PipeBacklog.Stored[framing.count()];
  }

  @Override
  public void expect(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    backlog.lock();
    try {
      if (purpose == ReadPurpose.SALVAGE && head < 0 && copy == null) {
        copy = spoolEverything();
      }
      expected.or(framing.blocksOf(entries));
    } finally {
      backlog.unlock();
    }
    DataArea spooled = copy;
    if (spooled != null) {
      spooled.expect(entries, purpose);
    }
  }

  @Override
  public boolean forwardOnly() {
    return true;
  }

  @Override
  public boolean mustWalkFor(List<TocEntry> entries) {
    return true;
  }

  @Override
  public boolean followsToc() throws IOException {
    DataArea spooled = copy;
    if (spooled != null) {
      return spooled.followsToc();
    }
    if (framing.count() == 0) {
      return trailingBytes().sound();
    }
    backlog.lock();
    try {
      // Entering the first block has checked its header.
      return head >= 0 || (failure == null && framing.blockOrEndAt(cursor));
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public void allowRereading() {
    backlog.lock();
    try {
      rereading = true;
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public Block open(TocEntry entry) throws IOException {
    DataArea spooled = copy;
    if (spooled != null) {
      return spooled.open(entry);
    }
    int block = framing.blockOf(entry);
    backlog.lock();
    try {
      expected.set(block);
      advanceTo(block);
      PipeBacklog.Stored stored = kept[block];
      if (stored == null) {
        throw new PgleapException(
            input.name() + " cannot seek, and has gone past " + framing.describe(block),
            "save the archive to a file and read that");
      }
      if (!rereading) {
        kept[block] = null;
      }
      return stored.open(rereading);
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public long storedSize(TocEntry entry) {
    return -1;
  }

  @Override
  public long offset(TocEntry entry) throws IOException {
    DataArea spooled = copy;
    return spooled != null ? spooled.offset(entry) : startOf(framing.blockOf(entry));
  }

  @Override
  public TrailingBytes trailingBytes() throws IOException {
    DataArea spooled = copy;
    if (spooled != null) {
      return spooled.trailingBytes();
    }
    backlog.lock();
    try {
      advanceTo(framing.count());
      if (trailingBytes == null) {
        trailingBytes = SecondToc.trailingBytes(cursor, framing);
      }
      return trailingBytes;
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public void writeIndex(Path file) throws IOException {
    throw new PgleapException(
        input.name() + " cannot seek, so an index would be of no use",
        "save the archive to a file, without outer compression, and index that");
  }

  @Override
  public long storedBytesRead() {
    DataArea spooled = copy;
    return spooled != null ? spooled.storedBytesRead() : consumed.get();
  }

  @Override
  public void close() throws IOException {
    DataArea spooled = copy;
    try (input;
        backlog) {
      if (spooled != null) {
        spooled.close();
      }
    }
  }

  /** Whether a block has gone by without being kept. */
  boolean hasLost(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    backlog.lock();
    try {
      return block <= head && kept[block] == null;
    } finally {
      backlog.unlock();
    }
  }

  /** Ends the use of this area, but not of its input. */
  void discardBacklog() throws IOException {
    backlog.close();
  }

  /** The backlog counts bytes as their readers get them, not as they leave the pipe. */
  @Override
  public void consumed(long bytes) {}

  @Override
  public void ended(int block, Cursor after) throws IOException {
    int next = framing.standard() ? framing.blockAt(after) : Framing.NO_BLOCK;
    if (next > block + 1) {
      throw framing.overrun(after.position(), block);
    }
  }

  @Override
  public void released(Cursor shared) {}

  private long startOf(int block) throws IOException {
    backlog.lock();
    try {
      advanceTo(block);
      return starts[block];
    } finally {
      backlog.unlock();
    }
  }

  /** Brings a block to the head of the pipe, letting other threads in after each step. */
  private void advanceTo(int block) throws IOException {
    while (head < block) {
      if (failure != null) {
        throw failure;
      }
      try {
        if (!backlog.drainOneRun()) {
          enterNextBlock(block);
        }
      } catch (IOException e) {
        failure = e;
        throw e;
      }
      backlog.unlock();
      backlog.lock();
    }
  }

  private void enterNextBlock(int goal) throws IOException {
    int block = head + 1;
    if (block == 0) {
      announce();
    }
    long start = cursor.position();
    starts[block] = start;
    onBlockStart.reached(block, start);
    if (block < framing.count() && (expected.get(block) || block == goal)) {
      framing.readHeader(cursor, block);
      kept[block] =
          backlog.begin(
              new ChunkReader(
                  framing, block, cursor, start, Long.MAX_VALUE, context.buffers(), this));
    } else if (block < framing.count()) {
      ChunkSkipper skipper = new ChunkSkipper(framing, cursor, SkipStrategy.READ);
      if (skipper.enter(block)) {
        skipper.crossBlock(block, framing.largeObjects(block), Long.MAX_VALUE);
      }
      context.counters().walked(cursor.position() - start);
    }
    head = block;
  }

  private void announce() {
    Locator named = context.options().locator();
    LocatorMessages messages = new LocatorMessages(input);
    if (named != Locator.AUTO && named != Locator.WALK) {
      messages.doesNotApply(named, input.name() + " cannot seek");
    }
    messages.using(Locator.WALK);
    context.counters().usedSkip(SkipStrategy.READ.name());
  }

  /** The copy keeps every offset: zeros stand in for the table of contents, which is not reread. */
  private DataArea spoolEverything() throws IOException {
    Spool spool = new Spool(input.name());
    try {
      long start = cursor.position();
      ByteBuffer zeros = ByteBuffer.allocate(64 << 10);
      while (spool.size() < start) {
        spool.append(zeros.clear().limit((int) Math.min(zeros.capacity(), start - spool.size())));
      }
      while (cursor.window().hasRemaining()) {
        spool.append(cursor.window());
      }
      Input spooled = context.open(spool);
      return new SeekableArea(spooled, spooled.cursor(start), framing.toc());
    } catch (IOException e) {
      spool.close();
      throw e;
    }
  }
}
