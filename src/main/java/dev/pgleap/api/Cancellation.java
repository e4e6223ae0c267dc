package dev.pgleap.api;

/**
 * Stops an operation from another thread, which then ends with a {@link PgleapException}. A
 * restore's running statements are cancelled on the server, and work that had committed stays.
 */
public final class Cancellation {
  private volatile boolean cancelled;

  /** Creates a handle that is not yet cancelled. */
  public Cancellation() {}

  /** Asks the operation to stop, and returns at once. */
  public void cancel() {
    cancelled = true;
  }

  /** {@return whether {@link #cancel} was called} */
  public boolean isCancelled() {
    return cancelled;
  }
}
