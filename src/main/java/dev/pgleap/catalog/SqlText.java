package dev.pgleap.catalog;

import dev.pgleap.sql.Lexer;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Raw SQL from an archive, read by tokens. Positions count tokens and may lie out of range. */
public final class SqlText {
  private static final Token NOTHING = new Token(Token.Kind.SYMBOL, 0, 0, "", 0);

  private final Toc toc;
  private final String sql;
  private final List<Token> tokens;

  public SqlText(Toc toc, String sql) {
    this.toc = toc;
    this.sql = sql;
    tokens = Lexer.tokens(sql, toc.encoding(), toc.standardStrings());
  }

  public static SqlText of(Toc toc, TocEntry entry) {
    return new SqlText(toc, entry.definition());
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
    return IntStream.range(0, size()).anyMatch(at -> is(at, syntax));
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

  /** The relation named here. Old archives leave out the schema that the entry itself is in. */
  public ObjectName relation(int at, TocEntry entry) {
    List<String> parts = name(at);
    return parts.size() > 1
        ? ObjectClass.RELATION.named(parts.get(0), parts.get(1))
        : ObjectClass.RELATION.named(entry.schema(), get(at).value());
  }

  /** The SQL with other text in place of the tokens at some positions. */
  public String with(Map<Integer, String> replacements) {
    StringBuilder text = new StringBuilder(sql);
    for (int at = size() - 1; at >= 0; at--) {
      if (replacements.containsKey(at)) {
        text.replace(get(at).start(), get(at).end(), replacements.get(at));
      }
    }
    return text.toString();
  }

  /** Cuts behind each semicolon, losing nothing. Not for the bodies of routines or rules. */
  public List<SqlText> statements() {
    List<SqlText> statements = new ArrayList<>();
    int start = 0;
    for (Token token : tokens) {
      if (token.is(";")) {
        statements.add(new SqlText(toc, sql.substring(start, token.end())));
        start = token.end();
      }
    }
    statements.add(new SqlText(toc, sql.substring(start)));
    return statements;
  }
}
