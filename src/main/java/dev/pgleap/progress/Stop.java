package dev.pgleap.progress;

import dev.pgleap.io.Failures;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Why an operation has to end early: the first fatal failure on any thread, or cancellation. */
public final class Stop implements AutoCloseable {
  /** How long a waiting thread may go without looking here. */
  public static final int POLL_MILLIS = 100;

  private final BooleanSupplier cancelled;
  private final AtomicReference<@Nullable Throwable> cause = new AtomicReference<>();

  private final Thread caller = Thread.currentThread();
  private volatile boolean interrupted;

  /** To be made and closed on the thread that asked for the work. */
  public Stop(Observers observers) {
    cancelled = observers.cancelled();
  }

  /** Keeps only the first failure, since later ones are usually caused by it. */
  public void because(Throwable failure) {
    cause.compareAndSet(null, cancelled.getAsBoolean() ? Failures.cancelled() : failure);
  }

  public boolean isRequested() {
    return cause.get() != null || cancelled.getAsBoolean();
  }

  /** Throws the reason to stop, if there is one. */
  public void check() throws IOException {
    Failures.rethrow(cause.get());
    if (cancelled.getAsBoolean()) {
      throw Failures.cancelled();
    }
  }

  /** Waits a moment on a monitor that the caller holds, then checks. */
  @SuppressWarnings("WaitNotInLoop") // Each caller loops on its own condition.
  public void await(Object monitor) throws IOException {
    try {
      monitor.wait(POLL_MILLIS);
    } catch (InterruptedException e) {
      noteInterrupt();
    }
    check();
  }

  /** Waits a moment for a thread to end. An interrupt counts as cancellation. */
  public void join(Thread thread) {
    try {
      thread.join(POLL_MILLIS);
    } catch (InterruptedException e) {
      noteInterrupt();
    }
  }

  /** Waits for the threads to end, but throws as soon as there is a reason to stop. */
  public void joinUnlessStopped(List<Thread> threads) throws IOException {
    for (Thread thread : threads) {
      do {
        join(thread);
        check();
      } while (thread.isAlive());
    }
    check();
  }

  /** Runs work on a thread that cannot keep the JVM alive, since a read of a pipe may never end. */
  public Thread spawn(String name, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | RuntimeException | Error e) {
                because(e);
              }
            },
            "pgleap " + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Gives the caller its interrupt back. Any earlier, it would have cut the clean-up short. */
  @Override
  public void close() {
    if (interrupted) {
      caller.interrupt();
    }
  }

  private void noteInterrupt() {
    interrupted = true;
    because(Failures.cancelled());
  }
}
