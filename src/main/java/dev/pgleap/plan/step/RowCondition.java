package dev.pgleap.plan.step;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.Toc;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The condition of {@code --where}: the user's own SQL, known to be one expression. */
public final class RowCondition {
  private final SqlText text;

  private RowCondition(SqlText text) {
    this.text = text;
  }

  /** Refuses text that would reach beyond the parentheses that it is put in. */
  public static RowCondition of(Toc toc, String typed) throws PgleapException {
    String raw = toc.encoding().raw(typed).orElse(null);
    if (raw == null) {
      throw new PgleapException(
          "the condition of --where has characters that the archive's encoding, %s, lacks"
              .formatted(toc.encoding().name()),
          "no archived row can have them: leave them out");
    }
    // The line feed ends a comment.
    SqlText text = new SqlText(toc, "(" + raw + (raw.contains("--") ? "\n)" : ")"));
    int last = text.size() - 1;
    if (last < 2
        || raw.indexOf('\0') >= 0
        || !text.is(last, ")")
        || text.get(last).depth() != 0
        || text.get(last).end() != text.sql().length()
        || IntStream.range(1, last).anyMatch(at -> breaksOut(text, at))) {
      throw new PgleapException(
          "the condition of --where must be one SQL expression",
          "close its quotes and parentheses, and use no semicolon, as in --where='id < 100'");
    }
    return new RowCondition(text);
  }

  /** Raw, and in parentheses. */
  public String sql() {
    return text.sql();
  }

  /** For a statement in which the table has another name, or none. */
  public String withoutQualifier(String table) {
    Map<Integer, String> dropped = new HashMap<>();
    for (int at = 0; at < text.size(); at++) {
      if (text.startsName(at) && text.get(at).value().equals(table) && text.is(at + 1, ".")) {
        dropped.put(at, "");
        dropped.put(at + 1, "");
      }
    }
    return text.with(dropped);
  }

  /** Whether the value of that column of the table may matter. */
  public boolean mayRead(String table, String column) {
    return text.mentions(column)
        || text.contains("u", "&")
        || text.contains(".", "*")
        || IntStream.range(0, text.size())
            .anyMatch(
                at ->
                    text.get(at).isName()
                        && text.get(at).value().equals(table)
                        && !text.is(at + 1, "."));
  }

  public boolean hasSubquery() {
    return text.contains("(", "select") || text.contains("(", "with");
  }

  /** The server reads a string behind an E'' string as more of it, and psql obeys a backslash. */
  private static boolean breaksOut(SqlText text, int at) {
    Token token = text.get(at);
    return token.depth() < 1
        || token.is(";")
        || token.is("\\")
        || (token.kind() == Token.Kind.STRING && text.get(at - 1).kind() == Token.Kind.STRING);
  }
}
