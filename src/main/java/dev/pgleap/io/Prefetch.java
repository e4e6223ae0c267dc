package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * Replaces the kernel's guesses with knowledge: its readahead is off, and each read announces the
 * next planned pieces. A piece is a run, or a part of one, of at most the combine limit.
 */
final class Prefetch implements RangeReader {
  /** Asks the kernel to start loading a range. */
  @FunctionalInterface
  interface Adviser {
    void willNeed(long position, long length);
  }

  private final RangeReader planned;
  private final RangeReader unplanned;
  private final Adviser adviser;
  private final Ranges plan;
  private final int pieceBytes;
  private final int piecesAhead;
  private final int[] firstPieceOfRun;
  private final BitSet announced = new BitSet();

  /** Reads within the plan go by {@code planned}, which should have no readahead of its own. */
  Prefetch(
      RangeReader planned,
      RangeReader unplanned,
      Adviser adviser,
      Ranges plan,
      int pieceBytes,
      int piecesAhead) {
    this.planned = planned;
    this.unplanned = unplanned;
    this.adviser = adviser;
    this.plan = plan;
    this.pieceBytes = pieceBytes;
    this.piecesAhead = piecesAhead;
    firstPieceOfRun = new int[plan.count() + 1];
    for (int run = 0; run < plan.count(); run++) {
      long pieces = (plan.end(run) - plan.start(run) + pieceBytes - 1) / pieceBytes;
      firstPieceOfRun[run + 1] = (int) Math.min(firstPieceOfRun[run] + pieces, 1 << 30);
    }
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    int run = plan.runAt(position);
    if (run < 0) {
      return unplanned.read(position, into);
    }
    announceFrom(run, firstPieceOfRun[run] + (position - plan.start(run)) / pieceBytes);
    return planned.read(position, into);
  }

  @Override
  public RangeReader afterSeek() {
    return planned;
  }

  private synchronized void announceFrom(int firstRun, long firstPiece) {
    long end = Math.min(firstPiece + piecesAhead, firstPieceOfRun[plan.count()]);
    int run = firstRun;
    for (int piece = (int) Math.min(firstPiece, end); piece < end; piece++) {
      while (piece >= firstPieceOfRun[run + 1]) {
        run++;
      }
      if (!announced.get(piece)) {
        announced.set(piece);
        long start = plan.start(run) + (long) (piece - firstPieceOfRun[run]) * pieceBytes;
        adviser.willNeed(start, Math.min(pieceBytes, plan.end(run) - start));
      }
    }
  }
}
