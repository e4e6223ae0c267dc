package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;

/**
 * Read-ahead by our own threads, where the kernel does none: direct I/O and URLs. All cursors share
 * the pieces that it loads. It runs ahead through planned ranges, and elsewhere only as far as the
 * reader has already come without a jump, so that a small read costs a small transfer.
 */
final class ReadAhead implements RangeReader {
  /**
   * Sizes in bytes.
   *
   * @param inFlight the most pieces to load ahead of a reader; 0 loads only what is asked for
   * @param kept the most that stays in memory, read or not, if the budget allows
   */
  record Limits(int smallestPiece, int largestPiece, int inFlight, long kept) {}

  private final RangeReader inner;
  private final long size;
  private final IoContext context;
  private final Limits limits;

  private final TreeMap<Long, Piece> byStart = new TreeMap<>();
  private final Set<Piece> leastRecentFirst = new LinkedHashSet<>();
  private Ranges plan = new Ranges(0);
  private long heldBytes;
  private long unreadBytes;
  private int loadingAhead;
  private boolean closed;

  private final class Piece {
    final long start;
    final long end;

    /** How many bytes were read in a row up to this piece's start. */
    final long streak;

    final ByteBuffer bytes;
    final FutureTask<Piece> load = new FutureTask<>(this::fill);
    boolean unread = true;
    int readers;

    Piece(long start, int length, long streak) {
      this.start = start;
      this.streak = streak;
      end = Math.min(start + length, size);
      bytes = context.buffers().take(length);
    }

    private Piece fill() throws IOException {
      inner.readFully(start, bytes, size);
      return this;
    }
  }

  ReadAhead(RangeReader inner, long size, IoContext context, Limits limits) {
    this.inner = inner;
    this.size = size;
    this.context = context;
    this.limits = limits;
    context.budget().hold(this, 0);
  }

  synchronized void plan(Ranges wanted) {
    plan = wanted;
  }

  /** A page of direct I/O is cheap to read by itself; a request never is. */
  @Override
  public RangeReader afterSeek() {
    return inner.alignment() > 1 ? inner : this;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    if (position >= size) {
      return -1;
    }
    Piece piece = claim(position);
    boolean loaded = false;
    try {
      piece.load.run();
      Failures.await(piece.load);
      loaded = true;
      int count = (int) Math.min(into.remaining(), piece.end - position);
      into.put(into.position(), piece.bytes, (int) (position - piece.start), count);
      into.position(into.position() + count);
      return count;
    } finally {
      release(piece, loaded);
    }
  }

  /** Gives idle buffers back to the pool. */
  synchronized void close() {
    evictDownTo(0);
    closed = true;
    context.budget().leave(this);
  }

  private synchronized Piece claim(long position) {
    Piece piece = pieceAt(position);
    piece.readers++;
    markRead(piece);
    runAhead(piece);
    return piece;
  }

  private synchronized void release(Piece piece, boolean loaded) {
    piece.readers--;
    if (!loaded && leastRecentFirst.remove(piece)) {
      forget(piece); // Its buffer may still be filling, so it is left to the garbage collector.
    }
  }

  private void runAhead(Piece current) {
    boolean planned = plan.endOfRunAt(current.end - 1) > 0;
    long unplanned = current.streak < limits.largestPiece() ? 0 : current.streak;
    long memory = memory();
    long allowance = Math.min(planned ? Long.MAX_VALUE : unplanned, memory / 2);
    Piece last = current;
    for (int count = 0; count < limits.inFlight() && allowance > 0; count++) {
      long next = planned ? plan.nextWanted(last.end) : last.end;
      if (next < 0 || next >= size) {
        return;
      }
      boolean fresh = !isHeld(next);
      if (fresh && (loadingAhead >= limits.inFlight() || unreadBytes > memory * 3 / 4)) {
        return;
      }
      last = pieceAt(next);
      allowance -= last.end - last.start;
      if (fresh) {
        loadInBackground(last);
      }
    }
  }

  private void loadInBackground(Piece piece) {
    loadingAhead++;
    context.counters().usedPrefetch();
    context
        .background()
        .execute(
            () -> {
              piece.load.run();
              synchronized (this) {
                loadingAhead--;
              }
            });
  }

  private boolean isHeld(long position) {
    Map.Entry<Long, Piece> before = byStart.floorEntry(position);
    return before != null && position < before.getValue().end;
  }

  /** The piece that holds a position, made if need be, and now the most recently used. */
  private Piece pieceAt(long position) {
    Map.Entry<Long, Piece> before = byStart.floorEntry(position);
    Piece piece = before == null ? null : before.getValue();
    if (piece == null || position >= piece.end) {
      long start = position - position % inner.alignment();
      long streak = piece != null && piece.end == start ? piece.streak + start - piece.start : 0;
      int length = lengthFor(start, plan.endOfRunAt(position), streak);
      evictDownTo(memory() - length);
      piece = new Piece(start, length, streak);
      byStart.put(start, piece);
      hold(piece.bytes.capacity());
      unreadBytes += piece.bytes.capacity();
    }
    leastRecentFirst.remove(piece);
    leastRecentFirst.add(piece);
    return piece;
  }

  private int lengthFor(long start, long plannedEnd, long streak) {
    long wanted = plannedEnd > 0 ? plannedEnd - start : Math.max(streak, limits.smallestPiece());
    Long following = byStart.higherKey(start);
    long room = (following == null ? size : following) - start;
    long length = Math.min(Math.min(wanted, limits.largestPiece()), room);
    int unit = inner.alignment();
    return (int) ((length + unit - 1) / unit * unit);
  }

  private void evictDownTo(long bytes) {
    for (Iterator<Piece> oldest = leastRecentFirst.iterator();
        heldBytes > bytes && oldest.hasNext(); ) {
      Piece piece = oldest.next();
      if (piece.readers == 0 && piece.load.isDone()) {
        oldest.remove();
        forget(piece);
        context.buffers().give(piece.bytes);
      }
    }
  }

  private void forget(Piece piece) {
    byStart.remove(piece.start);
    hold(-piece.bytes.capacity());
    markRead(piece);
  }

  private long memory() {
    return Math.min(limits.kept(), context.budget().limitFor(this));
  }

  private void hold(long moreBytes) {
    heldBytes += moreBytes;
    if (!closed) {
      context.budget().hold(this, heldBytes);
    }
  }

  private void markRead(Piece piece) {
    if (piece.unread) {
      piece.unread = false;
      unreadBytes -= piece.bytes.capacity();
    }
  }
}
