package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/**
 * Prefetch into the page cache. The kernel's own readahead is off, and each read announces the next
 * planned pieces. A piece is a run, or a part of one, of at most the combine limit.
 */
final class Prefetch implements RangeReader {
  /** Asks the kernel to start loading a range. */
  @FunctionalInterface
  interface Adviser {
    void willNeed(long position, long length);
  }

  private static final int REMEMBERED_PIECES = 1 << 14;

  private final RangeReader planned;
  private final RangeReader unplanned;
  private final Adviser adviser;
  private final Ranges plan;
  private final int pieceBytes;
  private final int piecesAhead;

  /** The starts of pieces. A piece that is announced again costs only a system call. */
  private final Set<Long> announced = new HashSet<>();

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
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    if (plan.endOfRunAt(position) == 0) {
      return unplanned.read(position, into);
    }
    announceFrom(position - (position - plan.runs().floorKey(position)) % pieceBytes);
    return planned.read(position, into);
  }

  @Override
  public RangeReader afterSeek() {
    return planned;
  }

  private synchronized void announceFrom(long firstPiece) {
    if (announced.size() > REMEMBERED_PIECES) {
      announced.clear();
    }
    long start = firstPiece;
    for (int count = 0; count < piecesAhead && start >= 0; count++) {
      long end = Math.min(start + pieceBytes, plan.endOfRunAt(start));
      if (announced.add(start)) {
        adviser.willNeed(start, end - start);
      }
      start = plan.nextWanted(end);
    }
  }
}
