package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The walk locator: follows chunk headers from a known block and publishes each block that it
 * reaches. It asks the {@link WalkTuner} for new settings after each stretch, and takes over the
 * segments of a {@link ParallelWalk} where it arrives at their starts. Where it may, it leaps to
 * the end of a long block. Only the thread that has the turn to search may use it.
 */
final class Walker {
  private static final int OPENING_READS = 8;
  private static final long STRETCH = 32 << 20;

  private final Input input;
  private final Framing framing;
  private final BlockOffsets offsets;
  private final IdleCursors cursors;
  private final WalkTuner tuner;
  private final LeapSearch leap;
  private final LocatorMessages messages;

  private WalkSettings settings;
  private volatile @Nullable ParallelWalk parallel;
  private volatile boolean leapt;
  private long stretchBytes;
  private long stretchChunks;
  private long stretchLength;

  /** A segment can end inside a block beyond the goal; the next walk then goes on from there. */
  private int block = Framing.NO_BLOCK;

  private long position;
  private boolean inside;

  Walker(
      Input input,
      Framing framing,
      BlockOffsets offsets,
      IdleCursors cursors,
      ReadOptions options,
      LocatorMessages messages) {
    this.input = input;
    this.framing = framing;
    this.offsets = offsets;
    this.cursors = cursors;
    this.messages = messages;
    tuner = new WalkTuner(input, framing, options);
    leap = new LeapSearch(input, framing, options.locator() == Locator.LEAP);
    settings = tuner.opening();
    stretchLength = openingStretch();
  }

  /**
   * Walks from a block whose start is known until the goal's start is.
   *
   * @param keep whether the blocks on the way will be read again
   */
  void walk(int from, long start, int goal, boolean keep, boolean mayLeap) throws IOException {
    if (from != block || !inside) {
      block = from;
      position = start;
      inside = false;
    }
    Cursor cursor = cursors.take(position);
    try {
      applySettings(cursor);
      while (block < goal) {
        offsets.checkOpen();
        long leapFrom =
            mayLeap && inside ? leap.worthTryingFrom(block, offsets.start(block)) : Long.MAX_VALUE;
        if (position >= leapFrom) {
          tryLeap(cursor);
        } else if (stretchBytes >= stretchLength) {
          retune(cursor, keep);
        } else {
          step(cursor, Math.min(leapFrom, position + stretchLength - stretchBytes));
        }
      }
    } finally {
      cursors.give(cursor);
    }
  }

  /** The block that the last walk ended or failed in. */
  int block() {
    return block;
  }

  /** Whether any start rests on a leap. Any thread may ask. */
  boolean hasLeapt() {
    return leapt;
  }

  /** Any thread may call it. */
  void stopParallelWalk() {
    ParallelWalk running = parallel;
    if (running != null) {
      running.cancel();
    }
  }

  private void tryLeap(Cursor cursor) throws IOException {
    long end = leap.endOf(block, cursor);
    if (end == BlockOffsets.UNKNOWN) {
      return;
    }
    leapt = true;
    messages.using(Locator.LEAP);
    position = end;
    inside = false;
    offsets.reached(++block, end);
    // The next block may be leapt too, so nothing is read far ahead until it has been tried.
    stopParallelWalk();
    parallel = null;
    beginStretch(cursor, tuner.opening());
    stretchLength = openingStretch();
    cursor.moveTo(end);
  }

  private void step(Cursor cursor, long limit) throws IOException {
    ChunkSkipper skipper = new ChunkSkipper(framing, cursor, settings.skip());
    long stop = limit;
    ParallelWalk running = parallel;
    if (inside && running != null) {
      Optional<WalkedSegment> segment = running.segmentFrom(position);
      if (segment.isPresent() && leadsOn(segment.get())) {
        adopt(segment.get(), cursor);
        return;
      }
      long meeting = segment.isPresent() ? segment.get().start() : running.nextSegment();
      stop = Math.min(stop, Math.max(meeting, position + 1));
    }
    boolean ended =
        inside
            ? skipper.crossBlock(block, framing.largeObjects(block), stop)
            : !skipper.enter(block);
    advanced(cursor.position(), skipper.chunks());
    inside = !ended;
    if (ended) {
      offsets.reached(++block, position);
    }
  }

  private boolean leadsOn(WalkedSegment segment) {
    return segment.start() == position
        && segment.end() > position
        && segment.continues(block, framing.largeObjects(block));
  }

  private void adopt(WalkedSegment segment, Cursor cursor) throws IOException {
    for (long start : segment.entered()) {
      offsets.reached(++block, start);
    }
    advanced(segment.end(), segment.chunks());
    cursor.moveTo(position, SkipStrategy.Move.SEEK);
  }

  private void advanced(long to, long chunks) {
    input.context().counters().walked(to - position);
    stretchBytes += to - position;
    stretchChunks += chunks;
    position = to;
  }

  private void retune(Cursor cursor, boolean keep) throws IOException {
    long meanChunk = Math.max(1, stretchBytes / Math.max(1, stretchChunks) - Framing.INT_BYTES);
    WalkSettings next = tuner.next(position, meanChunk, keep);
    if (!next.sameWay(settings)) {
      stopParallelWalk();
      parallel = next.threads() == 0 ? null : new ParallelWalk(input, framing, next, meanChunk);
      if (next.threads() > 0 && !leapt) {
        messages.using(Locator.PARALLEL);
      }
    }
    beginStretch(cursor, next);
  }

  private long openingStretch() {
    return Math.min((long) OPENING_READS * settings.readSize(), 1 << 20);
  }

  private void beginStretch(Cursor cursor, WalkSettings next) {
    settings = next;
    applySettings(cursor);
    stretchBytes = 0;
    stretchChunks = 0;
    stretchLength = STRETCH;
  }

  private void applySettings(Cursor cursor) {
    if (!settings.direct()) {
      cursor.use(input.defaultReader(), settings.readSize());
    } else if (settings.threads() > 0 || !settings.reading()) {
      cursor.use(input.direct(settings.reading()), settings.readSize());
    } else {
      cursor.use(input.directWithReadAhead(settings.readSize()), settings.readSize());
    }
  }
}
