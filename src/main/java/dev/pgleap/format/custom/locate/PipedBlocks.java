package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.format.Block;
import dev.pgleap.format.PipeBacklog;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of an archive that only goes forward. The block at the head of the pipe is read
 * straight from it. To reach a later one, what is still wanted of the earlier ones goes to a {@link
 * PipeBacklog}, a run at a time, so that their readers never stall. Closing it leaves the input
 * open.
 */
final class PipedBlocks implements ChunkReader.Owner, Closeable {
  private final Input input;
  private final Cursor cursor;
  private final Framing framing;
  private final ReadOptions options;
  private final AtomicLong consumed;
  private final PipeBacklog backlog;

  /**
   * The same blocks by position, if this is a pass over a URL. It learns what the pass finds, and
   * leaps for it.
   */
  private final @Nullable SeekableBlocks seekable;

  private final Set<Integer> expected = ConcurrentHashMap.newKeySet();
  private volatile boolean rereading;

  // Guarded by the backlog's lock, as is the cursor.
  private final long[] starts;
  private int head = -1;
  private @Nullable IOException failure;
  private @Nullable TrailingBytes trailingBytes;

  PipedBlocks(
      Input input,
      Cursor afterToc,
      Framing framing,
      ReadOptions options,
      AtomicLong consumed,
      @Nullable SeekableBlocks seekable) {
    this.input = input;
    this.framing = framing;
    this.options = options;
    this.consumed = consumed;
    this.seekable = seekable;
    cursor = afterToc;
    backlog = new PipeBacklog(input.name(), input.context().buffers(), consumed);
    starts = new long[framing.count() + 1];
  }

  void expect(BitSet blocks) {
    blocks.stream().forEach(expected::add);
  }

  void allowRereading() {
    rereading = true;
  }

  boolean startsWithBlock() throws IOException {
    // Entering the first block has checked its header.
    return atOrPast(-1, () -> head >= 0 || (failure == null && framing.blockOrEndAt(cursor)));
  }

  Block open(int block) throws IOException {
    expected.add(block);
    Optional<Block> opened = atOrPast(block, () -> backlog.open(block, rereading));
    if (opened.isEmpty() && seekable != null) {
      return seekable.open(block);
    }
    return opened.orElseThrow(() -> backlog.gonePast(framing.describe(block)));
  }

  long start(int block) throws IOException {
    return atOrPast(block, () -> starts[block]);
  }

  TrailingBytes trailingBytes() throws IOException {
    return atOrPast(
        framing.count(),
        () -> {
          if (trailingBytes == null) {
            trailingBytes = SecondToc.trailingBytes(cursor, framing);
          }
          return trailingBytes;
        });
  }

  /** Copies the pipe to a temporary file, unless a block has already left it. */
  @Nullable SeekableBlocks spoolIfUnread() throws IOException {
    return atOrPast(-1, () -> head < 0 ? Optional.of(spool()) : Optional.<SeekableBlocks>empty())
        .orElse(null);
  }

  @Override
  public void ended(int block, Cursor after) throws IOException {
    int next = framing.standard() ? framing.blockAt(after) : Framing.NO_BLOCK;
    if (next > block + 1) {
      throw framing.overrun(after.position(), block);
    }
  }

  @Override
  public void close() throws IOException {
    backlog.close();
  }

  /** Brings a block to the head of the pipe, and then acts with the lock held. */
  private <T> T atOrPast(int block, IOSupplier<T> action) throws IOException {
    return backlog.advance(() -> head < block && step(block), action);
  }

  private boolean step(int goal) throws IOException {
    if (failure != null) {
      throw failure;
    }
    try {
      if (!backlog.drainOneRun()) {
        enterNextBlock(goal);
      }
      return true;
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  private void enterNextBlock(int goal) throws IOException {
    int block = head + 1;
    if (block == 0) {
      announce();
    }
    long start = cursor.position();
    starts[block] = start;
    if (seekable != null) {
      seekable.finder().offsets().reached(block, start);
    }
    if (block < framing.count() && (expected.contains(block) || block == goal)) {
      framing.readHeader(cursor, block);
      backlog.keep(
          block,
          new ChunkReader(
              framing, block, cursor, start, Long.MAX_VALUE, input.context().buffers(), this));
    } else if (block < framing.count() && seekable != null && seekable.finder().mayLeap()) {
      cursor.moveTo(seekable.finder().find(block + 1));
    } else if (block < framing.count()) {
      ChunkSkipper skipper = new ChunkSkipper(framing, cursor, SkipStrategy.READ);
      if (skipper.enter(block)) {
        skipper.crossBlock(block, framing.largeObjects(block), Long.MAX_VALUE);
      }
      input.context().counters().walked(cursor.position() - start);
    }
    head = block;
  }

  private void announce() {
    Locator named = options.locator();
    LocatorMessages messages =
        seekable == null
            ? new LocatorMessages(input, options.messages())
            : seekable.finder().messages();
    if (named != Locator.AUTO && named != Locator.WALK) {
      messages.doesNotApply(named, input.name() + " cannot seek");
    }
    messages.using(Locator.WALK);
    input.context().counters().usedSkip(SkipStrategy.READ.name());
  }

  /** The copy keeps every offset: zeros stand in for the table of contents, which is not reread. */
  private SeekableBlocks spool() throws IOException {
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
      Input spooled = input.context().open(spool);
      return new SeekableBlocks(spooled, spooled.cursor(start), framing, options, consumed);
    } catch (IOException e) {
      spool.close();
      throw e;
    }
  }
}
