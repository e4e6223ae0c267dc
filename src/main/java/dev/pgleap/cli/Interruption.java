package dev.pgleap.cli;

import dev.pgleap.api.Cancellation;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C and SIGTERM into a cancellation, and holds the JVM until that has taken effect. */
final class Interruption {
  /** A restore that waits on a silent pipe never notices; its statements are cancelled by then. */
  private static final int PATIENCE_SECONDS = 5;

  private final CountDownLatch ended = new CountDownLatch(1);

  /** From now on a signal cancels the returned handle, and the process exits with 1. */
  Cancellation watch() {
    Cancellation cancellation = new Cancellation();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> onShutdown(cancellation)));
    return cancellation;
  }

  void runEnded() {
    ended.countDown();
  }

  private void onShutdown(Cancellation cancellation) {
    if (ended.getCount() == 0) {
      return;
    }
    cancellation.cancel();
    try {
      ended.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Runtime.getRuntime().halt(1);
  }
}
