package dev.pgleap.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The true chain: follows chunk headers from a known block and publishes each block that it
 * reaches. It goes a stretch at a time, at the {@link Pacer}'s pace, and takes over the trails of
 * {@link Scouts} where it meets them. Only the thread that has the turn to search may use it.
 */
final class Walker {
  private static final int OPENING_READS = 8;
  private static final long STRETCH = 32 << 20;

  private final Input input;
  private final Framing framing;
  private final Offsets offsets;
  private final IdleCursors cursors;
  private final Pacer pacer;
  private final Runnable onScouting;

  private Pace pace;
  private volatile @Nullable Scouts scouts;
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
      Offsets offsets,
      IdleCursors cursors,
      Locator locator,
      Runnable onScouting) {
    this.input = input;
    this.framing = framing;
    this.offsets = offsets;
    this.cursors = cursors;
    this.onScouting = onScouting;
    pacer = new Pacer(input, framing.standard() ? locator : Locator.WALK);
    pace = pacer.opening();
    stretchLength = Math.min((long) OPENING_READS * pace.readSize(), 1 << 20);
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
          changePace(cursor, keep);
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
  void recallScouts() {
    Scouts out = scouts;
    if (out != null) {
      out.recall();
    }
  }

  private void step(Cursor cursor) throws IOException {
    Chain chain = new Chain(framing, cursor, pace.skip());
    long stop = position + stretchLength - stretchBytes;
    Scouts out = scouts;
    if (inside && out != null) {
      Optional<Trail> trail = out.trailFrom(position);
      if (trail.isPresent() && leadsOn(trail.get())) {
        adopt(trail.get(), cursor);
        return;
      }
      long meeting = trail.isPresent() ? trail.get().start() : out.nextSegment();
      stop = Math.min(stop, Math.max(meeting, position + 1));
    }
    boolean ended =
        inside ? chain.crossBlock(block, framing.largeObjects(block), stop) : !chain.enter(block);
    advanced(cursor.position(), chain.chunks());
    inside = !ended;
    if (ended) {
      offsets.reached(++block, position);
    }
  }

  private boolean leadsOn(Trail trail) {
    return trail.start() == position
        && trail.end() > position
        && trail.continues(block, framing.largeObjects(block));
  }

  private void adopt(Trail trail, Cursor cursor) throws IOException {
    for (long start : trail.entered()) {
      offsets.reached(++block, start);
    }
    advanced(trail.end(), trail.chunks());
    cursor.moveTo(position, SkipStrategy.Move.SEEK);
  }

  private void advanced(long to, long chunks) {
    input.engine().counters().walked(to - position);
    stretchBytes += to - position;
    stretchChunks += chunks;
    position = to;
  }

  private void changePace(Cursor cursor, boolean keep) throws IOException {
    long meanChunk = Math.max(1, stretchBytes / Math.max(1, stretchChunks) - Framing.INT_BYTES);
    Pace next = pacer.next(position, meanChunk, keep);
    if (!next.sameWay(pace)) {
      recallScouts();
      scouts = next.scouts() == 0 ? null : new Scouts(input, framing, next, meanChunk);
      if (next.scouts() > 0) {
        onScouting.run();
      }
    }
    pace = next;
    follow(cursor);
    stretchBytes = 0;
    stretchChunks = 0;
    stretchLength = STRETCH;
  }

  private void follow(Cursor cursor) {
    if (!pace.direct()) {
      cursor.follow(input.usualRoute(), pace.readSize());
    } else if (pace.scouts() > 0 || !pace.reading()) {
      cursor.follow(input.direct(pace.reading()), pace.readSize());
    } else {
      cursor.follow(input.directWithReadAhead(pace.readSize()), pace.readSize());
    }
  }
}
