package dev.pgleap.api;

/**
 * Stops a restore from another thread. The running statements are cancelled on the server, work
 * that had committed stays, and the restore ends with a {@link PgleapException}.
 */
public final class Cancellation {
  private volatile boolean cancelled;

  /** Creates a handle that is not yet cancelled. */
  public Cancellation() {}

  /** Asks the restore to stop, and returns at once. */
  public void cancel() {
    cancelled = true;
  }

  /** {@return whether {@link #cancel} was called} */
  public boolean isCancelled() {
    return cancelled;
  }
}
