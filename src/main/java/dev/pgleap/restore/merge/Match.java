package dev.pgleap.restore.merge;

import dev.pgleap.sql.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** How a key or a foreign key pairs rows, with the operators that the server uses for it. */
record Match(List<Pair> pairs) {
  /** A key's column, and the one that refers to it; for a key itself they are the same. */
  record Pair(String key, String operator, String referring) {}

  Match() {
    this(new ArrayList<>());
  }

  List<String> keyColumns() {
    return pairs.stream().map(Pair::key).toList();
  }

  List<String> referringColumns() {
    return pairs.stream().map(Pair::referring).toList();
  }

  /** The quoted names with commas between them, each behind the prefix. */
  static String list(String prefix, List<String> columns) {
    return columns.stream()
        .map(column -> prefix + Quoting.identifier(column))
        .collect(Collectors.joining(", "));
  }

  /** The condition on two rows, given their aliases. */
  String sql(String keyRow, String referringRow) {
    return pairs.stream()
        .map(
            pair ->
                "%s.%s OPERATOR(%s) %s.%s"
                    .formatted(
                        keyRow,
                        Quoting.identifier(pair.key()),
                        pair.operator(),
                        referringRow,
                        Quoting.identifier(pair.referring())))
        .collect(Collectors.joining(" AND "));
  }
}
