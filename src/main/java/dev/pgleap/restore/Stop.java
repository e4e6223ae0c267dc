package dev.pgleap.restore;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Why a restore has to end early: the first fatal failure on any thread, or cancellation. */
public final class Stop implements AutoCloseable {
  /** How long a waiting thread may go without looking here. */
  public static final int POLL_MILLIS = 100;

  private final @Nullable Cancellation cancellation;
  private final AtomicReference<@Nullable Throwable> cause = new AtomicReference<>();

  private final Thread caller = Thread.currentThread();
  private volatile boolean interrupted;

  /** To be made and closed on the thread that asked for the work. */
  public Stop(@Nullable Cancellation cancellation) {
    this.cancellation = cancellation;
  }

  /** Keeps only the first failure, since later ones are usually caused by it. */
  public void because(Throwable failure) {
    cause.compareAndSet(null, isCancelled() ? cancelled() : failure);
  }

  public boolean isRequested() {
    return cause.get() != null || isCancelled();
  }

  /** Throws the reason to stop, if there is one. */
  public void check() throws IOException {
    rethrow(cause.get());
    if (isCancelled()) {
      throw cancelled();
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

  /** Throws, on this thread, what another thread caught. */
  public static void rethrow(@Nullable Throwable failure) throws IOException {
    if (failure instanceof IOException checked) {
      throw checked;
    }
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (failure instanceof Error error) {
      throw error;
    }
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
    because(cancelled());
  }

  private boolean isCancelled() {
    return cancellation != null && cancellation.isCancelled();
  }

  private static PgleapException cancelled() {
    return new PgleapException("terminated by user", null);
  }
}
