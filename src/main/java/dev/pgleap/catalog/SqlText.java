package dev.pgleap.catalog;

import dev.pgleap.sql.Token;
import dev.pgleap.sql.Tokens;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Raw SQL from an archive, read by tokens. */
public final class SqlText extends Tokens {
  private final Toc toc;

  public SqlText(Toc toc, String sql) {
    super(sql, toc.encoding(), toc.standardStrings());
    this.toc = toc;
  }

  public static SqlText of(Toc toc, TocEntry entry) {
    return new SqlText(toc, entry.definition());
  }

  /** The relation named here. Old archives leave out the schema that the entry itself is in. */
  public ObjectName relation(int at, TocEntry entry) {
    List<String> parts = name(at);
    return parts.size() > 1
        ? ObjectClass.RELATION.named(parts.get(0), parts.get(1))
        : ObjectClass.RELATION.named(entry.schema(), get(at).value());
  }

  /**
   * The type that the string here is cast to, directly or by way of a string type; empty if none.
   */
  public String typeOfLiteral(int at) {
    int cast =
        is(at + 1, "::") && !get(at + 2).value().startsWith("reg") && is(at + 3, ")", "::")
            ? at + 4
            : at + 1;
    return is(cast, "::") ? get(nameEnd(cast + 1) - 1).value() : "";
  }

  /** The SQL with other text in place of the tokens at some positions. */
  public String with(Map<Integer, String> replacements) {
    StringBuilder text = new StringBuilder(sql());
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
    for (Token token : tokens()) {
      if (token.is(";")) {
        statements.add(new SqlText(toc, sql().substring(start, token.end())));
        start = token.end();
      }
    }
    statements.add(new SqlText(toc, sql().substring(start)));
    return statements;
  }
}
