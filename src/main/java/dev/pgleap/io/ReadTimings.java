package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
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
    long[] nanos = new long[PAGES];
    StorageMeter storage = StorageMeter.ofThread();
    for (int sample = 0; sample < PAGES; sample++) {
      nanos[sample] = timeRead(reader, context, start, end, BufferPool.PAGE);
    }
    boolean cached = storage.bytesRead().orElse(Long.MAX_VALUE) < PAGES * BufferPool.PAGE / 2;
    Arrays.sort(nanos);
    long seek = nanos[PAGES / 2];
    long sequential = timeRead(reader, context, start, end, SEQUENTIAL_BYTES);
    long transfer = Math.max(sequential - seek, 1 + sequential / 16);
    return new ReadTimings(cached, seek, seek * SEQUENTIAL_BYTES / transfer);
  }

  /**
   * Whether large reads by one reader take at most a little longer than by another. The best of a
   * few counts, since noise only ever adds time.
   */
  static boolean keepsUp(
      RangeReader reader, RangeReader rival, IoContext context, long start, long end)
      throws IOException {
    long best = Long.MAX_VALUE;
    long rivalBest = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      best = Math.min(best, timeRead(reader, context, start, end, SEQUENTIAL_BYTES));
      rivalBest = Math.min(rivalBest, timeRead(rival, context, start, end, SEQUENTIAL_BYTES));
    }
    return best <= TOLERATED_LAG * rivalBest;
  }

  /** Times one read, which starts on a random page between two positions. */
  private static long timeRead(
      RangeReader reader, IoContext context, long start, long end, int length) throws IOException {
    long latest = Math.max(start + 1, end - length);
    long position = ThreadLocalRandom.current().nextLong(start, latest) & -BufferPool.PAGE;
    ByteBuffer buffer = context.buffers().take((int) Math.min(length, end - position));
    long began = context.nanoTime();
    reader.readFully(position, buffer, end);
    long nanos = context.nanoTime() - began;
    context.buffers().give(buffer);
    return nanos;
  }
}
