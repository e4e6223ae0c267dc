package dev.pgleap.rows;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;

/**
 * Follows the quotes in the statements of {@code pg_dump --inserts}, a byte at a time. Unlike the
 * SQL lexer it knows no comments or dollar quotes, which pg_dump does not write in data.
 */
final class QuoteTracker {
  private final Encoding encoding;
  private final boolean standardStrings;

  /** The quote that is open, or 0. */
  private int quote;

  private boolean afterEscape;
  private boolean afterLeadByte;

  QuoteTracker(Encoding encoding, boolean standardStrings) {
    this.encoding = encoding;
    this.standardStrings = standardStrings;
  }

  /** Takes the next byte, 0 to 255, and tells whether it is ASCII that stands outside quotes. */
  boolean takeUnquoted(int current) {
    boolean secondByte = afterLeadByte && !Quoting.isQuote(current);
    afterLeadByte = current >= 0x80 && !secondByte && encoding.step(current) == 2;
    if (afterEscape || secondByte || current >= 0x80) {
      afterEscape = false;
    } else if (quote != 0) {
      afterEscape = current == '\\' && quote == '\'' && !standardStrings;
      quote = current == quote ? 0 : quote;
    } else if (Quoting.isQuote(current)) {
      quote = current;
    } else {
      return true;
    }
    return false;
  }
}
