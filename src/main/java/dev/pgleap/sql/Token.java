package dev.pgleap.sql;

/**
 * One token of raw SQL.
 *
 * @param value a word in lower case, a quoted name or string without its quoting, or else the text
 * @param depth how many parentheses are open around it; a parenthesis does not count itself
 */
public record Token(Kind kind, int start, int end, String value, int depth) {
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    DOLLAR_STRING,
    NUMBER,
    /** One character, or {@code ::}. */
    SYMBOL
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Whether this is the given keyword, in lower case, or symbol. */
  public boolean is(String syntax) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && value.equals(syntax);
  }
}
