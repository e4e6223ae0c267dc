package dev.pgleap.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The restore ran to its end, but statements failed on the way or salvage lost data. Each failure
 * also went to the {@link MessageListener}; the first one is this exception's cause.
 */
public final class IncompleteRestoreException extends PgleapException {
  private static final long serialVersionUID = 1;

  /** The count of failed statements. */
  private final int errors;

  /** A line for each damaged entry. */
  private final List<String> losses;

  /**
   * Sums up a restore.
   *
   * @param errors how many errors were ignored
   * @param losses what salvage could not restore
   * @param firstError the first of the errors, or null
   */
  public IncompleteRestoreException(
      int errors, List<String> losses, @Nullable Throwable firstError) {
    super(
        errors > 0
            ? "errors ignored on restore: " + errors
            : "damaged entries in the archive: " + losses.size(),
        null,
        firstError);
    this.errors = errors;
    this.losses = List.copyOf(losses);
  }

  /** {@return how many errors were ignored, counted as pg_restore counts them} */
  public int errors() {
    return errors;
  }

  /** {@return a line for each entry that salvage could not restore whole} */
  public List<String> losses() {
    return losses;
  }
}
