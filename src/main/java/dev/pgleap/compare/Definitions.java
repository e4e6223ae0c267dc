package dev.pgleap.compare;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;

/** Compares SQL by its tokens, past what only the time zone or the partitioning has changed. */
final class Definitions {
  private Definitions() {}

  static boolean areAlike(Toc first, TocEntry before, Toc second, TocEntry after) {
    return before.definition().equals(after.definition())
        || essence(first, before).equals(essence(second, after));
  }

  private static List<String> essence(Toc toc, TocEntry entry) {
    SqlText sql = SqlText.of(toc, entry);
    // The order of grants is that in which they were made, unless a grantor's session sets it.
    if ((entry.kind() == EntryKind.ACL || entry.kind() == EntryKind.DEFAULT_ACL)
        && !sql.contains("session", "authorization")) {
      return sql.statements().stream().map(each -> words(each, entry).toString()).sorted().toList();
    }
    return words(sql, entry);
  }

  private static List<String> words(SqlText sql, TocEntry entry) {
    List<String> words = new ArrayList<>();
    for (int at = 0; at < sql.size(); at++) {
      Token token = sql.get(at);
      if (Catalog.isTable(entry) && token.depth() == 0 && sql.is(at, "partition", "by")) {
        at += 3;
        while (sql.get(at + 1).depth() > 0) {
          at++;
        }
        at++;
      } else if (!isOnlyOnPartitioned(sql, at, entry)) {
        words.add(
            switch (token.kind()) {
              case QUOTED_NAME, WORD ->
                  token.kind() == Token.Kind.WORD
                      ? token.value()
                      : Quoting.identifier(token.value());
              case STRING ->
                  '\'' + (isZoned(sql, at) ? ValueSpelling.inUtc(token.value()) : token.value());
              default -> sql.sql().substring(token.start(), token.end());
            });
      }
    }
    return words;
  }

  /** pg_dump writes or omits this ONLY by whether the table is partitioned. */
  private static boolean isOnlyOnPartitioned(SqlText sql, int at, TocEntry entry) {
    return sql.is(at, "only")
        && (sql.follows(at, "alter", "table")
            || (entry.kind() == EntryKind.INDEX && sql.follows(at, "on")));
  }

  private static boolean isZoned(SqlText sql, int at) {
    String type = sql.get(at + 2).value();
    return sql.is(at + 1, "::") && (type.equals("timestamp") || type.startsWith("tstz"));
  }
}
