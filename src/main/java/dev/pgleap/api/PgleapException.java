package dev.pgleap.api;

import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure that says what went wrong and, where there is one, what to do next. */
public class PgleapException extends IOException {
  private static final long serialVersionUID = 1;

  /** The next step, or null. */
  private final @Nullable String hint;

  /**
   * Creates a failure with no underlying cause.
   *
   * @param problem what failed, where and why
   * @param hint the next step, or null
   */
  public PgleapException(String problem, @Nullable String hint) {
    this(problem, hint, null);
  }

  /**
   * Creates a failure.
   *
   * @param problem what failed, where and why
   * @param hint the next step, or null
   * @param cause the underlying failure, or null
   */
  public PgleapException(String problem, @Nullable String hint, @Nullable Throwable cause) {
    super(problem, cause);
    this.hint = hint;
  }

  /** {@return the next step to take} */
  public Optional<String> hint() {
    return Optional.ofNullable(hint);
  }
}
