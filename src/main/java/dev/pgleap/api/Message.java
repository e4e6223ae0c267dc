package dev.pgleap.api;

import org.jspecify.annotations.Nullable;

/**
 * Something worth telling a person while work goes on. The text may quote an archive, so escape
 * control characters before showing it on a terminal.
 *
 * @param level how much it matters
 * @param text what happened
 * @param hint the next step, or null
 */
public record Message(Level level, String text, @Nullable String hint) {
  /** How much a message matters. */
  public enum Level {
    /** A step of the work; the command line shows it with {@code -v}. */
    VERBOSE,
    /** Advice or an outcome that is always shown. */
    NOTE,
    /** Something unexpected that does not fail the work. */
    WARNING,
    /** A failure that the work carried on past. */
    ERROR
  }

  /**
   * {@return a {@link Level#VERBOSE} message}
   *
   * @param text what is happening
   */
  public static Message verbose(String text) {
    return new Message(Level.VERBOSE, text, null);
  }

  /**
   * {@return a {@link Level#NOTE} message}
   *
   * @param text the advice or outcome
   */
  public static Message note(String text) {
    return new Message(Level.NOTE, text, null);
  }

  /**
   * {@return a {@link Level#WARNING} message}
   *
   * @param text what happened
   * @param hint the next step, or null
   */
  public static Message warning(String text, @Nullable String hint) {
    return new Message(Level.WARNING, text, hint);
  }

  /**
   * {@return an {@link Level#ERROR} message}
   *
   * @param text what failed
   * @param hint the next step, or null
   */
  public static Message error(String text, @Nullable String hint) {
    return new Message(Level.ERROR, text, hint);
  }
}
