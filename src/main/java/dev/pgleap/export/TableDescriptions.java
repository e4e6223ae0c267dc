package dev.pgleap.export;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.TableInfo;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives tables' columns and keys as the public API shows them. */
public final class TableDescriptions {
  private final Catalog catalog;
  private final Encoding encoding;
  private final ColumnTypes types;

  private record Table(List<TableInfo.Column> columns, List<TableInfo.Key> keys)
      implements TableInfo {}

  private record Column(
      String name,
      Optional<String> sqlType,
      Optional<String> baseType,
      ColumnType type,
      boolean generated)
      implements TableInfo.Column {}

  private record Key(
      String name,
      TableInfo.Key.Kind kind,
      List<String> columns,
      Optional<String> referencedTable,
      List<String> referencedColumns)
      implements TableInfo.Key {}

  public TableDescriptions(Catalog catalog) {
    this.catalog = catalog;
    encoding = catalog.toc().encoding();
    types = new ColumnTypes(catalog.toc());
  }

  /** Takes a table's definition or its data. */
  public synchronized TableInfo of(TocEntry entry) {
    TocEntry table = catalog.outermost(entry);
    List<TableInfo.Column> columns = new ArrayList<>();
    if (Catalog.isTable(table)) {
      for (var column : catalog.columns(table)) {
        columns.add(
            new Column(
                encoding.display(column.name()),
                Optional.of(encoding.display(column.declaredType())),
                Optional.of(encoding.display(column.type())),
                types.of(column.type()),
                column.generated()));
      }
    } else {
      Optional<String> unknown = Optional.empty();
      for (String name : ColumnList.ofCopy(table.copyStatement(), encoding)) {
        columns.add(new Column(encoding.display(name), unknown, unknown, ColumnType.TEXT, false));
      }
    }
    return new Table(List.copyOf(columns), keysOf(table));
  }

  private List<TableInfo.Key> keysOf(TocEntry table) {
    List<TableInfo.Key> keys = new ArrayList<>();
    for (TocEntry part : catalog.parts(table)) {
      if (part.kind() != EntryKind.CONSTRAINT && part.kind() != EntryKind.FK_CONSTRAINT) {
        continue;
      }
      SqlText sql = SqlText.of(catalog.toc(), part);
      int at = sql.after("add", "constraint") + 1;
      String name = encoding.display(sql.get(at - 1).value());
      List<String> columns = namesInParentheses(sql, at);
      if (sql.is(at, "foreign")) {
        ObjectName to = catalog.referencedBy(part);
        keys.add(
            new Key(
                name,
                TableInfo.Key.Kind.FOREIGN,
                columns,
                Optional.of(encoding.display(Quoting.qualified(to.schema(), to.name()))),
                namesInParentheses(sql, sql.after("references"))));
      } else if (sql.is(at, "primary") || sql.is(at, "unique")) {
        var kind = sql.is(at, "primary") ? TableInfo.Key.Kind.PRIMARY : TableInfo.Key.Kind.UNIQUE;
        keys.add(new Key(name, kind, columns, Optional.empty(), List.of()));
      }
    }
    return List.copyOf(keys);
  }

  /** The first list from a position on, without the words PERIOD and WITHOUT OVERLAPS. */
  private List<String> namesInParentheses(SqlText sql, int from) {
    int at = from;
    while (at < sql.size() && !sql.is(at, "(")) {
      at++;
    }
    List<String> names = new ArrayList<>();
    for (; sql.get(at + 1).depth() > 0; at++) {
      if (sql.is(at, "(") || sql.is(at, ",")) {
        boolean period = sql.is(at + 1, "period") && sql.get(at + 2).isName();
        boolean isKeyword = period && !sql.is(at + 2, "without", "overlaps");
        names.add(encoding.display(sql.get(at + (isKeyword ? 2 : 1)).value()));
      }
    }
    return List.copyOf(names);
  }
}
