package dev.pgleap.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pgleap.api.Cancellation;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** Turns Ctrl-C and SIGTERM into a cancellation, and holds the JVM until that has taken effect. */
final class Interruption {
  /** After this the run may be waiting on a silent pipe, which only closing it ends. */
  private static final int STUCK_MILLIS = 500;

  /** After this it waits on its output or a server, whose statements are cancelled by then. */
  private static final int PATIENCE_MILLIS = 4500;

  private final boolean ownsProcess;
  private final Cancellation cancellation = new Cancellation();
  private final List<Closeable> inputs = new CopyOnWriteArrayList<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile boolean succeeded;
  private volatile int failureCode = 1;

  Interruption(boolean ownsProcess) {
    this.ownsProcess = ownsProcess;
  }

  /** From now on a signal cancels the returned handle. */
  Cancellation watch(boolean usesTemporaryFile) {
    if (ownsProcess) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> onShutdown(usesTemporaryFile)));
    }
    return cancellation;
  }

  void setFailureCode(int code) {
    failureCode = code;
  }

  boolean wasSignalled() {
    return cancellation.isCancelled();
  }

  void closeIfStuck(Closeable input) {
    inputs.add(input);
  }

  void runEnded(boolean withSuccess) {
    succeeded = withSuccess;
    ended.countDown();
  }

  private void onShutdown(boolean usesTemporaryFile) {
    if (ended.getCount() == 0) {
      return;
    }
    cancellation.cancel();
    try {
      if (!ended.await(STUCK_MILLIS, MILLISECONDS)) {
        new Thread(this::closeInputs).start();
      }
      // Halting sets the exit code, but skips the JVM's removal of temporary files.
      if (ended.await(PATIENCE_MILLIS, MILLISECONDS) || !usesTemporaryFile) {
        Runtime.getRuntime().halt(succeeded ? 0 : failureCode);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void closeInputs() {
    for (Closeable input : inputs) {
      try {
        input.close();
      } catch (IOException e) {
        // The run has its own failure to report.
      }
    }
  }
}
