package dev.pgleap.sql;

import dev.pgleap.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts raw SQL into tokens, leaving out white space and comments. It takes any text: a quote that
 * is never closed runs to the end. In a string, a backslash escape stands for the character behind
 * it, which is right for the only two that pg_dump writes.
 */
public final class Lexer {
  private final String sql;
  private final Encoding encoding;
  private final boolean standardStrings;
  private final List<Token> tokens = new ArrayList<>();
  private int at;
  private int depth;

  private Lexer(String sql, Encoding encoding, boolean standardStrings) {
    this.sql = sql;
    this.encoding = encoding;
    this.standardStrings = standardStrings;
  }

  public static List<Token> tokens(String sql, Encoding encoding, boolean standardStrings) {
    Lexer lexer = new Lexer(sql, encoding, standardStrings);
    while (lexer.at < sql.length()) {
      lexer.next();
    }
    return lexer.tokens;
  }

  private void next() {
    int start = at;
    char first = sql.charAt(at);
    if (first <= ' ') {
      at++;
    } else if (first == '-' && peek(at + 1) == '-') {
      skipLineComment();
    } else if (first == '/' && peek(at + 1) == '*') {
      skipBlockComment();
    } else if (first == '"') {
      add(Kind.QUOTED_NAME, start, quoted(false));
    } else if (first == '\'') {
      add(Kind.STRING, start, quoted(!standardStrings));
    } else if ((first | 0x20) == 'e' && peek(at + 1) == '\'') {
      at++;
      add(Kind.STRING, start, quoted(true));
    } else if (startsWord(first)) {
      add(Kind.WORD, start, word());
    } else if (isDigit(first)) {
      add(Kind.NUMBER, start, number());
    } else if (first != '$' || !addDollarString()) {
      addSymbol(first);
    }
  }

  private void skipLineComment() {
    while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
      at++;
    }
  }

  private void skipBlockComment() {
    int open = 0;
    do {
      int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      open += change;
      at += change == 0 ? 1 : 2;
    } while (open > 0 && at < sql.length());
  }

  private String quoted(boolean backslashEscapes) {
    char quote = sql.charAt(at++);
    StringBuilder value = new StringBuilder();
    while (at < sql.length()) {
      char current = sql.charAt(at);
      if (current == quote && peek(at + 1) != quote) {
        at++;
        break;
      }
      if (current == quote || (current == '\\' && backslashEscapes && at + 1 < sql.length())) {
        at++;
      }
      takeCharacter(value);
    }
    return value.toString();
  }

  private String word() {
    StringBuilder value = new StringBuilder();
    for (char c = peek(at); startsWord(c) || isDigit(c) || c == '$'; c = peek(at)) {
      if (c < 0x80) {
        value.append(c >= 'A' && c <= 'Z' ? (char) (c | 0x20) : c);
        at++;
      } else {
        takeCharacter(value);
      }
    }
    return value.toString();
  }

  private String number() {
    int start = at;
    while (isDigit(peek(at)) || peek(at) == '.') {
      at++;
    }
    return sql.substring(start, at);
  }

  private boolean addDollarString() {
    int start = at;
    int tagEnd = at + 1;
    while (startsWord(peek(tagEnd)) || (tagEnd > start + 1 && isDigit(peek(tagEnd)))) {
      tagEnd += encoding.step(peek(tagEnd));
    }
    if (peek(tagEnd++) != '$') {
      return false;
    }
    String delimiter = sql.substring(start, tagEnd);
    int close = sql.indexOf(delimiter, tagEnd);
    at = close < 0 ? sql.length() : close + delimiter.length();
    add(Kind.DOLLAR_STRING, start, sql.substring(tagEnd, close < 0 ? at : close));
    return true;
  }

  private void addSymbol(char symbol) {
    int start = at;
    at += sql.startsWith("::", at) ? 2 : 1;
    depth -= symbol == ')' ? 1 : 0;
    add(Kind.SYMBOL, start, sql.substring(start, at));
    depth += symbol == '(' ? 1 : 0;
  }

  private void takeCharacter(StringBuilder value) {
    boolean pair = encoding.step(sql.charAt(at)) == 2 && !Quoting.isQuote(peek(at + 1));
    int end = Math.min(sql.length(), at + (pair ? 2 : 1));
    value.append(sql, at, end);
    at = end;
  }

  private void add(Kind kind, int start, String value) {
    tokens.add(new Token(kind, start, at, value, depth));
  }

  private char peek(int index) {
    return index < sql.length() ? sql.charAt(index) : 0;
  }

  /** Whether a name or keyword can begin with this byte of raw SQL. */
  public static boolean startsWord(int c) {
    return c >= 0x80 || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
