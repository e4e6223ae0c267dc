package dev.pgleap.io;

import dev.pgleap.api.IoStats;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What all the files of one archive share: options, buffers and counters. Thread-safe. */
public final class IoContext {
  private final ReadOptions options;
  private final BufferPool buffers = new BufferPool();
  private final Counters counters;
  private final LongSupplier clock;
  private @Nullable Executor background;

  public IoContext(ReadOptions options) {
    this(options, System::nanoTime);
  }

  /** Takes the clock, in nanoseconds, by which the storage is measured. */
  public IoContext(ReadOptions options, LongSupplier clock) {
    this.options = options;
    this.clock = clock;
    counters = new Counters(options.skip().orElse(SkipStrategy.HYBRID).name());
  }

  /** Takes charge of a source; closing the result closes it. Cheap enough to do per table. */
  public Input open(ByteSource source) {
    return new Input(this, source);
  }

  public ReadOptions options() {
    return options;
  }

  public BufferPool buffers() {
    return buffers;
  }

  public Counters counters() {
    return counters;
  }

  public IoStats stats() {
    return counters.snapshot();
  }

  /** Runs each task at once, so callers limit their number. Idle threads end by themselves. */
  public synchronized Executor background() {
    if (background == null) {
      background =
          new ThreadPoolExecutor(
              0,
              Integer.MAX_VALUE,
              1,
              TimeUnit.SECONDS,
              new SynchronousQueue<>(),
              IoContext::daemon);
    }
    return background;
  }

  public long nanoTime() {
    return clock.getAsLong();
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "pgleap-io");
    thread.setDaemon(true);
    return thread;
  }
}
