package dev.pgleap.io;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.IoStats;
import dev.pgleap.api.PgleapException;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** What all the files of one archive share: settings, memory, threads and counters. Thread-safe. */
public final class IoContext {
  private final IoSettings settings;
  private final LongSupplier clock;
  private final Optional<Cancellation> cancellation;
  private final BufferPool buffers = new BufferPool();
  private final ReadAheadBudget budget = new ReadAheadBudget();
  private final Counters counters = new Counters();
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), IoContext::daemon);

  /** Takes the clock, in nanoseconds, by which the storage is measured. */
  public IoContext(IoSettings settings, LongSupplier clock, Optional<Cancellation> cancellation) {
    this.settings = settings;
    this.clock = clock;
    this.cancellation = cancellation;
  }

  /** Takes charge of a source; closing the result closes it. Cheap enough to do per table. */
  public Input open(ByteSource source) {
    return new Input(this, source);
  }

  public IoSettings settings() {
    return settings;
  }

  public BufferPool buffers() {
    return buffers;
  }

  public ReadAheadBudget budget() {
    return budget;
  }

  public Counters counters() {
    return counters;
  }

  public IoStats stats() {
    return counters.snapshot();
  }

  /** Runs each task at once, so callers limit their number. Idle threads end by themselves. */
  public ExecutorService background() {
    return threads;
  }

  public long nanoTime() {
    return clock.getAsLong();
  }

  void checkCancellation() throws PgleapException {
    if (cancellation.isPresent() && cancellation.get().isCancelled()) {
      throw Failures.cancelled();
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "pgleap-io");
    thread.setDaemon(true);
    return thread;
  }
}
