package dev.pgleap.catalog;

import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table's columns from its definition and those of its parents, type and domains. */
final class TableColumns {
  /** A damaged archive may describe a ring of domains, or an endless line of parents. */
  private static final int MAX_DEPTH = 100;

  /** How binary-upgrade dumps name a column that they drop again. */
  private static final String DROPPED = "........pg.dropped.";

  private static final List<String> AFTER_TYPE =
      List.of("collate", "constraint", "default", "generated", "not", "options", ";");

  private final Catalog catalog;
  private final Map<String, Column> columns = new LinkedHashMap<>();
  private final Set<Integer> visited = new HashSet<>();

  private TableColumns(Catalog catalog) {
    this.catalog = catalog;
  }

  static List<Column> of(Catalog catalog, TocEntry table) {
    TableColumns reader = new TableColumns(catalog);
    reader.addColumnsOf(table, 0);
    return List.copyOf(reader.columns.values());
  }

  /** Takes a table or a composite type. */
  private void addColumnsOf(@Nullable TocEntry entry, int depth) {
    if (entry == null || depth > MAX_DEPTH || !visited.add(entry.dumpId())) {
      return;
    }
    for (ObjectName parent : catalog.hierarchy().inheritsFrom(entry)) {
      addColumnsOf(catalog.find(parent), depth + 1);
    }
    SqlText sql = createStatement(entry);
    int at = sql.nameEnd(sql.after(Catalog.isTable(entry) ? "table" : "type"));
    if (sql.is(at, "of")) {
      addColumnsOf(typeNamed(sql, at + 1, entry), depth + 1);
    } else if (sql.is(at, "(") || sql.is(at, "as", "(")) {
      for (int start = sql.after("("); sql.get(start).depth() > 0; ) {
        int end = endOfItem(sql, start);
        addColumn(sql, start, end, entry);
        start = sql.is(end, ",") ? end + 1 : end;
      }
    }
  }

  /** The position of the comma or parenthesis behind an item of the column list. */
  private static int endOfItem(SqlText sql, int start) {
    int at = start;
    for (int brackets = 0; sql.get(at).depth() > 0; at++) {
      brackets += sql.is(at, "[") ? 1 : sql.is(at, "]") ? -1 : 0;
      if (sql.is(at, ",") && brackets == 0 && sql.get(at).depth() == 1) {
        break;
      }
    }
    return at;
  }

  private void addColumn(SqlText sql, int start, int end, TocEntry table) {
    String name = sql.get(start).value();
    if (!sql.is(start, "constraint") && !sql.is(start, "not") && !name.startsWith(DROPPED)) {
      boolean generated =
          IntStream.range(start, end).anyMatch(at -> sql.is(at, "generated", "always", "as", "("));
      String declared = type(sql, start + 1, end, table, MAX_DEPTH + 1);
      columns.put(name, new Column(name, type(sql, start + 1, end, table, 0), generated, declared));
    }
  }

  /** The type at the start of a declaration that {@code user} makes between two positions. */
  private String type(SqlText sql, int start, int limit, TocEntry user, int depth) {
    int end = sql.nameEnd(start);
    while (end < limit && !AFTER_TYPE.contains(sql.get(end).value())) {
      end++;
    }
    if (end > limit) {
      return "";
    }
    int textEnd = sql.get(end - 1).end();
    TocEntry domain = typeNamed(sql, start, user);
    if (domain == null || domain.kind() != EntryKind.DOMAIN || depth > MAX_DEPTH) {
      return sql.sql().substring(sql.get(start).start(), textEnd);
    }
    SqlText base = createStatement(domain);
    String brackets = sql.sql().substring(sql.get(sql.nameEnd(start) - 1).end(), textEnd);
    return type(base, base.nameEnd(2) + 1, base.size(), domain, depth + 1) + brackets;
  }

  /** Old archives leave a type's schema out, but then they do so in its definition too. */
  private @Nullable TocEntry typeNamed(SqlText sql, int at, TocEntry user) {
    List<String> name = sql.name(at);
    for (TocEntry type : catalog.dependencies(user)) {
      if ((type.kind() == EntryKind.DOMAIN || type.kind() == EntryKind.TYPE)
          && (name.equals(List.of(type.schema(), type.tag()))
              || (name.equals(List.of(type.tag()))
                  && name.equals(createStatement(type).name(2))))) {
        return type;
      }
    }
    return null;
  }

  /** Binary-upgrade dumps put other statements before it. */
  private SqlText createStatement(TocEntry entry) {
    SqlText all = SqlText.of(catalog.toc(), entry);
    return all.statements().stream().filter(sql -> sql.is(0, "create")).findFirst().orElse(all);
  }
}
