package dev.pgleap.sql;

import java.util.ArrayList;
import java.util.List;

/** Raw SQL, read by tokens. Positions count tokens and may lie out of range. */
public class Tokens {
  private static final Token NOTHING = new Token(Token.Kind.SYMBOL, 0, 0, "", 0);

  private final String sql;
  private final List<Token> tokens;

  public Tokens(String sql, Encoding encoding, boolean standardStrings) {
    this.sql = sql;
    tokens = Lexer.tokens(sql, encoding, standardStrings);
  }

  public String sql() {
    return sql;
  }

  public int size() {
    return tokens.size();
  }

  public List<Token> tokens() {
    return tokens;
  }

  public Token get(int at) {
    return at >= 0 && at < tokens.size() ? tokens.get(at) : NOTHING;
  }

  /** Whether these keywords and symbols stand in a row from the position on. */
  public boolean is(int at, String... syntax) {
    for (int offset = 0; offset < syntax.length; offset++) {
      if (!get(at + offset).is(syntax[offset])) {
        return false;
      }
    }
    return true;
  }

  /** Whether these keywords and symbols stand just before the position. */
  public boolean follows(int at, String... syntax) {
    return is(at - syntax.length, syntax);
  }

  public boolean contains(String... syntax) {
    for (int at = 0; at < size(); at++) {
      if (is(at, syntax)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the name occurs anywhere, in quotes or not. */
  public boolean mentions(String name) {
    return tokens.stream().anyMatch(token -> token.isName() && token.value().equals(name));
  }

  /** The position behind the first such row of keywords outside parentheses, or -1. */
  public int after(String... syntax) {
    for (int at = 0; at < size(); at++) {
      if (get(at).depth() == 0 && is(at, syntax) && !follows(at, ".")) {
        return at + syntax.length;
      }
    }
    return -1;
  }

  /** Whether a name, as opposed to a later part of one, starts here. */
  public boolean startsName(int at) {
    return get(at).isName() && !follows(at, ".");
  }

  /** The parts of the dotted name that starts here; none if no name does. */
  public List<String> name(int at) {
    List<String> parts = new ArrayList<>();
    for (int next = at; get(next).isName() && (next == at || follows(next, ".")); next += 2) {
      parts.add(get(next).value());
    }
    return parts;
  }

  /** The position behind the name that starts here. */
  public int nameEnd(int at) {
    return at + Math.max(1, 2 * name(at).size() - 1);
  }

  /** The positions of the names in the comma-separated list that starts here. */
  public List<Integer> nameList(int at) {
    List<Integer> starts = new ArrayList<>();
    for (int next = at;
        get(next).isName() && (next == at || follows(next, ","));
        next = nameEnd(next) + 1) {
      starts.add(next);
    }
    return starts;
  }

  /** The position of the parenthesis that closes the one here, or the size. */
  public int closing(int open) {
    int at = open + 1;
    while (at < size() && get(at).depth() > get(open).depth()) {
      at++;
    }
    return at;
  }

  /** The text from one position up to another, as it is written. */
  public String text(int from, int to) {
    int end = Math.min(to, size());
    return from < 0 || from >= end ? "" : sql.substring(get(from).start(), get(end - 1).end());
  }
}
