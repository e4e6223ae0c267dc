package dev.pgleap.tune;

import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.IoSettings;
import dev.pgleap.io.Ranges;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.Future;

/**
 * One way of crossing a file, timed with the code that restores use.
 *
 * @param bytes the distance from one seek to the next, or the size of a read when reading through
 * @param concurrency the reads in flight
 */
public record ReadTrial(
    SkipStrategy.Move move, int bytes, boolean prefetch, boolean directIo, int concurrency) {

  /**
   * Crosses a range for at most the given time.
   *
   * @return the bytes crossed per second; empty if the platform lacks what the trial needs
   */
  OptionalDouble run(Path file, long start, long end, long nanos) throws IOException {
    IoContext context = new IoContext(settings(), System::nanoTime, Optional.empty());
    try (Input input = context.open(ByteSource.open(file))) {
      if (prefetch && move == SkipStrategy.Move.SEEK) {
        input.plan(pagesToVisit(input, start, end));
      }
      double rate =
          move == SkipStrategy.Move.READ
              ? readThrough(input, start, end, nanos)
              : seekTogether(input, start, end, nanos);
      boolean lacking =
          (directIo && !context.stats().directIo()) || (prefetch && !context.stats().prefetch());
      return lacking ? OptionalDouble.empty() : OptionalDouble.of(rate);
    }
  }

  private IoSettings settings() {
    // With direct I/O, reads in flight are themselves a kind of prefetch.
    return new IoSettings(
        Optional.of(prefetch || (directIo && concurrency > 1)),
        Optional.of(directIo),
        Optional.of(concurrency),
        Optional.of(move == SkipStrategy.Move.READ ? bytes : BufferPool.PAGE),
        Optional.empty());
  }

  private Ranges pagesToVisit(Input input, long start, long end) {
    Ranges pages = input.newPlan();
    for (long position = start; position < end; position += bytes) {
      pages.add(position, position + BufferPool.PAGE);
    }
    return pages;
  }

  /** The first part is not timed: buffers are allocated and read-ahead gathers speed in it. */
  private static double readThrough(Input input, long start, long end, long nanos)
      throws IOException {
    try (Cursor cursor = input.cursor(start)) {
      read(cursor, start + (end - start) / 3, nanos / 3);
      return read(cursor, end, nanos * 2 / 3);
    }
  }

  private static double read(Cursor cursor, long end, long nanos) throws IOException {
    long start = cursor.position();
    long began = System.nanoTime();
    do {
      ByteBuffer window = cursor.window();
      window.position(window.limit());
    } while (cursor.position() < end && System.nanoTime() - began < nanos);
    return perSecond(cursor.position() - start, began);
  }

  private static double perSecond(long bytes, long began) {
    return bytes * 1e9 / (System.nanoTime() - began);
  }

  /** Prefetch has its seeks in flight from one thread; without it, each takes a thread. */
  private double seekTogether(Input input, long start, long end, long nanos) throws IOException {
    long began = System.nanoTime();
    long deadline = began + nanos;
    int threads = prefetch ? 1 : concurrency;
    long share = ((end - start) / threads) & -BufferPool.PAGE;
    List<Future<Long>> seekers = new ArrayList<>();
    for (int thread = 0; thread < threads; thread++) {
      long from = start + thread * share;
      seekers.add(
          input.context().background().submit(() -> seek(input, from, from + share, deadline)));
    }
    long crossed = 0;
    for (Future<Long> seeker : seekers) {
      crossed += Failures.await(seeker);
    }
    return perSecond(crossed, began);
  }

  private long seek(Input input, long start, long end, long deadline) throws IOException {
    try (Cursor cursor = input.cursor(0)) {
      long position = start;
      do {
        cursor.moveTo(position);
        cursor.wantUpTo(position + BufferPool.PAGE);
        cursor.read();
        position += bytes;
      } while (position < end && System.nanoTime() - deadline < 0);
      return position - start;
    }
  }
}
