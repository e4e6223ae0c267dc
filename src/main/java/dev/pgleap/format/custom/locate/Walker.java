package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The true chain: follows chunk headers from a known block and publishes each block that it
 * reaches. It goes a stretch at a time, at the {@link WalkTuner}'s settings, and takes over the
 * trails of {@link ParallelWalk} where it meets them. Only the thread that has the turn to search
 * may use it.
 */
final class Walker {
  private static final int OPENING_READS = 8;
  private static final long STRETCH = 32 << 20;

  private final Input input;
  private final Framing framing;
  private final BlockOffsets offsets;
  private final IdleCursors cursors;
  private final WalkTuner tuner;
  private final Runnable onParallelWalk;

  private WalkSettings settings;
  private volatile @Nullable ParallelWalk scouts;
  private long stretchBytes;
  private long stretchChunks;
  private long stretchLength;

  /** A trail can end inside a block beyond the goal; the next walk then goes on from there. */
  private int block = Framing.NO_BLOCK;

  private long position;
  private boolean inside;

  Walker(
      Input input,
      Framing framing,
      BlockOffsets offsets,
      IdleCursors cursors,
      Locator locator,
      Runnable onParallelWalk) {
    this.input = input;
    this.framing = framing;
    this.offsets = offsets;
    this.cursors = cursors;
    this.onParallelWalk = onParallelWalk;
    tuner = new WalkTuner(input, framing.standard() ? locator : Locator.WALK);
    settings = tuner.opening();
    stretchLength = Math.min((long) OPENING_READS * settings.readSize(), 1 << 20);
  }

  /**
   * Walks from a block whose start is known until the goal's start is.
   *
   * @param keep whether the blocks on the way will be read again
   */
  void walk(int from, long start, int goal, boolean keep) throws IOException {
    if (from != block || !inside) {
      block = from;
      position = start;
      inside = false;
    }
    Cursor cursor = cursors.take(position);
    try {
      follow(cursor);
      while (block < goal) {
        offsets.checkOpen();
        if (stretchBytes >= stretchLength) {
          retune(cursor, keep);
        }
        step(cursor);
      }
    } finally {
      cursors.give(cursor);
    }
  }

  /** The block that the last walk ended or failed in. */
  int block() {
    return block;
  }

  /** Any thread may call it. */
  void stopParallelWalk() {
    ParallelWalk out = scouts;
    if (out != null) {
      out.cancel();
    }
  }

  private void step(Cursor cursor) throws IOException {
    ChunkSkipper skipper = new ChunkSkipper(framing, cursor, settings.skip());
    long stop = position + stretchLength - stretchBytes;
    ParallelWalk out = scouts;
    if (inside && out != null) {
      Optional<WalkedSegment> trail = out.segmentFrom(position);
      if (trail.isPresent() && leadsOn(trail.get())) {
        adopt(trail.get(), cursor);
        return;
      }
      long meeting = trail.isPresent() ? trail.get().start() : out.nextSegment();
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

  private boolean leadsOn(WalkedSegment trail) {
    return trail.start() == position
        && trail.end() > position
        && trail.continues(block, framing.largeObjects(block));
  }

  private void adopt(WalkedSegment trail, Cursor cursor) throws IOException {
    for (long start : trail.entered()) {
      offsets.reached(++block, start);
    }
    advanced(trail.end(), trail.chunks());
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
      scouts = next.threads() == 0 ? null : new ParallelWalk(input, framing, next, meanChunk);
      if (next.threads() > 0) {
        onParallelWalk.run();
      }
    }
    settings = next;
    follow(cursor);
    stretchBytes = 0;
    stretchChunks = 0;
    stretchLength = STRETCH;
  }

  private void follow(Cursor cursor) {
    if (!settings.direct()) {
      cursor.use(input.defaultReader(), settings.readSize());
    } else if (settings.threads() > 0 || !settings.reading()) {
      cursor.use(input.direct(settings.reading()), settings.readSize());
    } else {
      cursor.use(input.directWithReadAhead(settings.readSize()), settings.readSize());
    }
  }
}
