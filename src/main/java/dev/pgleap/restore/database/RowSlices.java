package dev.pgleap.restore.database;

import dev.pgleap.progress.Stop;
import dev.pgleap.restore.DataReader;
import dev.pgleap.rows.CopyScanner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue that deals COPY text from one thread to several, cut at row boundaries. A row
 * that is longer than a slice goes, slice after slice, to the thread that took its start.
 */
final class RowSlices {
  private static final int SLICE_BYTES = 256 * 1024;
  private static final int MAX_SLICES = 16;

  /** The last slice gets all of the terminator: in another COPY its blank lines would be rows. */
  private static final int TERMINATOR_BYTES = CopyScanner.TERMINATOR.length();

  private final Stop stop;
  private final BooleanSupplier abandoned;
  private final Deque<Slice> filled = new ArrayDeque<>();
  private final Deque<byte[]> spare = new ArrayDeque<>();
  private int allocated;
  private boolean ended;

  /** The thread whose last slice ended inside a row, and which alone may take the next. */
  private @Nullable Thread midRow;

  static final class Slice {
    final byte[] bytes;
    final int length;
    private final boolean endsRow;

    private Slice(byte[] bytes, int length, boolean endsRow) {
      this.bytes = bytes;
      this.length = length;
      this.endsRow = endsRow;
    }
  }

  /** Once {@code abandoned} holds, dealing and taking both end early. */
  RowSlices(Stop stop, BooleanSupplier abandoned) {
    this.stop = stop;
    this.abandoned = abandoned;
  }

  /** Deals out a full first buffer, which is copied, and then all that the reader has. */
  void deal(byte[] head, DataReader reader) throws IOException {
    byte[] buffer = head.clone();
    int length = buffer.length;
    while (length == buffer.length) {
      int cut = cutOf(buffer);
      byte[] next = borrow();
      if (next == null) {
        return;
      }
      System.arraycopy(buffer, cut, next, 0, length - cut);
      add(new Slice(buffer, cut, buffer[cut - 1] == '\n'), false);
      length = length - cut + reader.fill(next, length - cut, next.length - (length - cut));
      buffer = next;
    }
    add(new Slice(buffer, length, true), true);
  }

  /** The next slice for this thread, or null at the end. Takes back the thread's previous one. */
  synchronized @Nullable Slice take(@Nullable Slice previous) throws IOException {
    if (previous != null) {
      spare.add(previous.bytes);
      notifyAll();
    }
    Thread self = Thread.currentThread();
    while (!abandoned.getAsBoolean() && !isDrained()) {
      Slice slice = midRow == null || midRow.equals(self) ? filled.poll() : null;
      if (slice != null) {
        midRow = slice.endsRow ? null : self;
        notifyAll();
        return slice;
      }
      stop.await(this);
    }
    return null;
  }

  synchronized boolean isDrained() {
    return ended && filled.isEmpty();
  }

  /** Where to cut a full buffer: behind a row, unless that would leave much of it for the next. */
  private static int cutOf(byte[] buffer) {
    int earliest = Math.max(0, buffer.length - SLICE_BYTES / 2);
    int latest = buffer.length - TERMINATOR_BYTES;
    int cut = CopyScanner.afterLastRow(ByteBuffer.wrap(buffer), earliest, latest);
    return cut > earliest ? cut : latest;
  }

  private synchronized void add(Slice slice, boolean last) {
    filled.add(slice);
    ended = last;
    notifyAll();
  }

  private synchronized byte @Nullable [] borrow() throws IOException {
    while (!abandoned.getAsBoolean()) {
      if (!spare.isEmpty()) {
        return spare.poll();
      }
      if (allocated < MAX_SLICES) {
        allocated++;
        return new byte[SLICE_BYTES];
      }
      stop.await(this);
    }
    return null;
  }
}
