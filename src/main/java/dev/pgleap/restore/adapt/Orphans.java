package dev.pgleap.restore.adapt;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.adapt.Changes;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Adds a foreign key that the archive's own rows break as NOT VALID. */
final class Orphans {
  private static final String FOREIGN_KEY_VIOLATION = "23503";

  private Orphans() {}

  static boolean tolerate(Catalog catalog, TocEntry key, Refusal refusal, Changes changes)
      throws IOException {
    if (key.kind() != EntryKind.FK_CONSTRAINT || !refusal.is(FOREIGN_KEY_VIOLATION)) {
      return false;
    }
    SqlText sql = SqlText.of(catalog.toc(), key);
    if (!refusal.yieldsTo(sql.with(Map.of(sql.after(";") - 1, " NOT VALID;")))) {
      return false;
    }
    changes.adapted(
        Cause.ORPHAN_ROWS,
        key,
        "added %s as NOT VALID, because some rows refer to none".formatted(catalog.describe(key)),
        "find them with: " + catalog.toc().encoding().display(query(catalog, key, sql)));
    return true;
  }

  private static String query(Catalog catalog, TocEntry key, SqlText sql) {
    int referenced = sql.after("references");
    List<String> own = columns(sql, sql.after("foreign", "key"), "c.");
    List<String> theirs = columns(sql, sql.nameEnd(referenced), "p.");
    String row = "(" + String.join(", ", own) + ")";
    return "SELECT * FROM %s c WHERE %s AND NOT EXISTS (SELECT FROM %s p WHERE (%s) = %s);"
        .formatted(
            withoutHeirs(
                catalog,
                sql.relation(Math.max(sql.after("table"), sql.after("table", "only")), key)),
            sql.contains("match", "full") ? "NOT " + row + " IS NULL" : row + " IS NOT NULL",
            withoutHeirs(catalog, sql.relation(referenced, key)),
            String.join(", ", theirs),
            row);
  }

  private static List<String> columns(SqlText sql, int parenthesis, String alias) {
    return sql.nameList(parenthesis + 1).stream()
        .map(at -> alias + Quoting.identifier(sql.get(at).value()))
        .toList();
  }

  /** A key covers a table's partitions, but not the tables that inherit from it. */
  private static String withoutHeirs(Catalog catalog, ObjectName table) {
    TocEntry entry = catalog.find(table);
    return (entry == null || Catalog.isPartitioned(entry) ? "" : "ONLY ") + table.sql();
  }
}
