package dev.pgleap.export;

import dev.pgleap.api.ColumnType;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.format.Container;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A table's columns and the entries that hold its rows.
 *
 * @param entry the definition, or the data if the archive lacks that; then all types are text
 * @param name as a person would type it
 * @param columns decoded names
 */
record StoredTable(
    TocEntry entry, String name, List<String> columns, List<ColumnType> types, List<Part> parts) {
  /**
   * The rows of a plain table or of one partition, which has its own column order.
   *
   * @param fields the raw names of the fields in each row
   * @param columns the raw names of the table's columns
   */
  record Part(TocEntry data, List<String> fields, List<String> columns) {
    /** For each of the table's columns its field, or -1 if these rows lack it. */
    List<Integer> places() {
      return columns.stream().map(fields::indexOf).toList();
    }
  }

  /** Takes the raw names of the fields of each data entry. */
  static StoredTable of(
      Catalog catalog, ColumnTypes known, TocEntry table, Map<TocEntry, List<String>> fields) {
    Toc toc = catalog.toc();
    Map<String, ColumnType> types = new HashMap<>();
    Set<String> names = new LinkedHashSet<>();
    if (Catalog.isTable(table)) {
      for (Column column : catalog.columns(table)) {
        types.put(column.name(), known.of(column.type()));
        if (Catalog.isPartitioned(table) && !column.generated()) {
          names.add(column.name());
        }
      }
    }
    fields.values().forEach(names::addAll);

    List<String> columns = List.copyOf(names);
    List<Part> parts = new ArrayList<>();
    fields.forEach((data, own) -> parts.add(new Part(data, own, columns)));
    return new StoredTable(
        table,
        TableNames.typeable(toc, table),
        names.stream().map(toc.encoding()::display).toList(),
        names.stream().map(name -> types.getOrDefault(name, ColumnType.TEXT)).toList(),
        parts);
  }

  boolean typed() {
    return Catalog.isTable(entry);
  }

  List<ValueKind> kinds() {
    return types.stream().map(ValueKind::of).toList();
  }

  List<TocEntry> data() {
    return parts.stream().map(Part::data).toList();
  }

  TableReader reader(Container container, RowSource rows) {
    return new TableReader(
        rows, container.name(), container.toc().encoding().name(), columns, types);
  }

  /** The same table, in which any columns of these names are text. */
  StoredTable withText(Collection<String> names) {
    List<ColumnType> changed =
        IntStream.range(0, columns.size())
            .mapToObj(at -> names.contains(columns.get(at)) ? ColumnType.TEXT : types.get(at))
            .toList();
    return new StoredTable(entry, name, columns, changed, parts);
  }
}
