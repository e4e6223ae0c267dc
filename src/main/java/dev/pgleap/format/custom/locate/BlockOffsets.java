package dev.pgleap.format.custom.locate;

import dev.pgleap.io.Failures;
import dev.pgleap.toc.DataLocation;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.BitSet;
import org.apache.commons.io.function.IORunnable;

/**
 * Where the blocks start, as far as is known; the number after the last block stands for its end.
 * Readers and searches add to it, and one thread at a time has the turn to search. Thread-safe.
 */
final class BlockOffsets {
  static final long UNKNOWN = 0;

  private final long[] starts;

  /** Starts that came from a shortcut, and are given up if one of them proves wrong. */
  private final BitSet hinted = new BitSet();

  private final boolean recorded;
  private boolean turnTaken;
  private volatile boolean closed;

  BlockOffsets(Framing framing) {
    starts = new long[framing.count() + 1];
    starts[0] = framing.toc().layout().end();
    boolean all = framing.count() > 0;
    for (int block = 0; block < framing.count(); block++) {
      if (framing.entry(block).location() instanceof DataLocation.At at && at.offset() > 0) {
        starts[block] = at.offset();
      } else {
        all = false;
      }
    }
    recorded = all;
  }

  /** Whether the table of contents gave the start of every block. */
  boolean recorded() {
    return recorded;
  }

  synchronized long start(int block) {
    return starts[block];
  }

  /** The last block up to the given one whose start is known, or -1. */
  synchronized int lastKnownUpTo(int block) {
    int known = block;
    while (known >= 0 && starts[known] == UNKNOWN) {
      known--;
    }
    return known;
  }

  /** Notes where the block before this one was seen to end. */
  synchronized void reached(int block, long start) {
    if (starts[block] == UNKNOWN || hinted.get(block)) {
      starts[block] = start;
      hinted.clear(block);
      notifyAll();
    }
  }

  /** Fills gaps from a shortcut's findings, in which {@link #UNKNOWN} may occur. */
  synchronized void hint(long[] found) {
    for (int block = 0; block < found.length; block++) {
      if (starts[block] == UNKNOWN && found[block] != UNKNOWN) {
        starts[block] = found[block];
        hinted.set(block);
      }
    }
    notifyAll();
  }

  synchronized boolean isHinted(int block) {
    return hinted.get(block);
  }

  /** Gives up all hints, and returns whether there were any. */
  synchronized boolean dropHints() {
    boolean any = !hinted.isEmpty();
    for (int block; (block = hinted.nextSetBit(0)) >= 0; ) {
      forget(block);
    }
    return any;
  }

  synchronized void forget(int block) {
    starts[block] = UNKNOWN;
    hinted.clear(block);
  }

  /** Waits for a block's start, or for the turn to search for it, which {@link #UNKNOWN} means. */
  synchronized long awaitStartOrTurn(int block) throws IOException {
    while (starts[block] == UNKNOWN && turnTaken) {
      pause();
    }
    turnTaken |= starts[block] == UNKNOWN;
    return starts[block];
  }

  /** Waits for the turn to search, and does the work in it. */
  void inTurn(IORunnable work) throws IOException {
    awaitTurn();
    try {
      work.run();
    } finally {
      endTurn();
    }
  }

  private synchronized void awaitTurn() throws IOException {
    while (turnTaken) {
      pause();
    }
    turnTaken = true;
  }

  synchronized void endTurn() {
    turnTaken = false;
    notifyAll();
  }

  /** Searches call this now and then, so that closing ends them. */
  void checkOpen() throws ClosedChannelException {
    if (closed) {
      throw new ClosedChannelException();
    }
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private void pause() throws IOException {
    checkOpen();
    try {
      wait();
    } catch (InterruptedException e) {
      throw Failures.interrupted();
    }
  }
}
