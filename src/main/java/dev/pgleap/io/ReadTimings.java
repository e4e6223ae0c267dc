package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a few timed reads say about the stretch of a file that lies ahead.
 *
 * @param cached whether most of it is in the page cache; false where the kernel does not tell
 * @param seekNanos the time to read one page after a jump
 * @param crossover how many bytes can be read in sequence in that time
 */
public record ReadTimings(boolean cached, long seekNanos, long crossover) {
  private static final int PAGES = 9;
  private static final int SEQUENTIAL_BYTES = 1 << 20;
  private static final int ROUNDS = 4;
  private static final double TOLERATED_LAG = 1.5;

  /** The pages are random, or the next run would find just these cached. */
  static ReadTimings take(RangeReader reader, IoContext context, long start, long end)
      throws IOException {
    ByteBuffer buffer = context.buffers().take(SEQUENTIAL_BYTES);
    try {
      long[] nanos = new long[PAGES];
      OptionalLong before = KernelAccounting.bytesReadByThread();
      for (int sample = 0; sample < PAGES; sample++) {
        long page = randomPage(start, end);
        nanos[sample] = time(reader, context, page, end, buffer.clear().limit(BufferPool.PAGE));
      }
      OptionalLong after = KernelAccounting.bytesReadByThread();
      Arrays.sort(nanos);
      long seek = nanos[PAGES / 2];
      boolean cached =
          before.isPresent()
              && after.orElse(Long.MAX_VALUE) - before.getAsLong() < PAGES * BufferPool.PAGE / 2;
      long sequential = timeLargeRead(reader, context, start, end, buffer);
      long transfer = Math.max(sequential - seek, 1 + sequential / 16);
      return new ReadTimings(cached, seek, seek * SEQUENTIAL_BYTES / transfer);
    } finally {
      context.buffers().give(buffer);
    }
  }

  /**
   * Whether large reads by one reader take at most a little longer than by another. The best of a
   * few counts, since noise only ever adds time.
   */
  static boolean keepsUp(
      RangeReader reader, RangeReader rival, IoContext context, long start, long end)
      throws IOException {
    ByteBuffer buffer = context.buffers().take(SEQUENTIAL_BYTES);
    try {
      long best = Long.MAX_VALUE;
      long rivalBest = Long.MAX_VALUE;
      for (int round = 0; round < ROUNDS; round++) {
        best = Math.min(best, timeLargeRead(reader, context, start, end, buffer));
        rivalBest = Math.min(rivalBest, timeLargeRead(rival, context, start, end, buffer));
      }
      return best <= TOLERATED_LAG * rivalBest;
    } finally {
      context.buffers().give(buffer);
    }
  }

  private static long timeLargeRead(
      RangeReader reader, IoContext context, long start, long end, ByteBuffer buffer)
      throws IOException {
    long from = randomPage(start, Math.max(start + 1, end - SEQUENTIAL_BYTES));
    return time(reader, context, from, end, buffer.clear());
  }

  private static long randomPage(long start, long end) {
    return ThreadLocalRandom.current().nextLong(start, end) & -BufferPool.PAGE;
  }

  private static long time(
      RangeReader reader, IoContext context, long position, long end, ByteBuffer into)
      throws IOException {
    into.limit((int) Math.min(into.limit(), end - position));
    long start = context.nanoTime();
    reader.readFully(position, into, end);
    return context.nanoTime() - start;
  }
}
