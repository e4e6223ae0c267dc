package dev.pgleap.sql;

/**
 * Follows the quotes in the statements of {@code pg_dump --inserts}, a byte at a time. Unlike
 * {@link Lexer} it knows no comments or dollar quotes, which pg_dump does not write in data.
 */
public final class QuoteTracker {
  private final Encoding encoding;
  private final boolean standardStrings;

  /** The quote that is open, or 0. */
  private int quote;

  /** Whether the next byte is escaped, or is the second of a character. */
  private boolean skipNext;

  public QuoteTracker(Encoding encoding, boolean standardStrings) {
    this.encoding = encoding;
    this.standardStrings = standardStrings;
  }

  /** Takes the next byte, 0 to 255, and tells whether it is ASCII that stands outside quotes. */
  public boolean takeUnquoted(int current) {
    if (skipNext) {
      skipNext = false;
    } else if (current >= 0x80) {
      skipNext = encoding.step(current) == 2;
    } else if (quote != 0) {
      skipNext = current == '\\' && quote == '\'' && !standardStrings;
      quote = current == quote ? 0 : quote;
    } else if (current == '\'' || current == '"') {
      quote = current;
    } else {
      return true;
    }
    return false;
  }
}
