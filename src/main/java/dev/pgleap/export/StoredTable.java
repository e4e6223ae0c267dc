package dev.pgleap.export;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and the entries that hold its rows.
 *
 * @param columns decoded names
 * @param typed whether the archive has the definition; without it all kinds are text
 */
record StoredTable(List<String> columns, List<ValueKind> kinds, boolean typed, List<Part> parts) {
  /**
   * The rows of a plain table or of one partition, which has its own column order.
   *
   * @param width the number of fields in each row
   * @param places for each of the table's columns its field, or -1 if these rows lack it
   */
  record Part(TocEntry data, int width, List<Integer> places) {}

  static StoredTable of(Catalog catalog, @Nullable TocEntry definition, List<TocEntry> data) {
    Toc toc = catalog.toc();
    Map<String, ValueKind> kinds = new HashMap<>();
    Set<String> names = new LinkedHashSet<>();
    if (definition != null) {
      for (Column column : catalog.columns(definition)) {
        kinds.put(column.name(), ValueKind.of(column.type()));
        if (Catalog.isPartitioned(definition) && !column.generated()) {
          names.add(column.name());
        }
      }
    }
    data.forEach(entry -> names.addAll(fieldsOf(toc, entry)));

    List<Part> parts = new ArrayList<>();
    for (TocEntry entry : data) {
      List<String> fields = fieldsOf(toc, entry);
      parts.add(new Part(entry, fields.size(), names.stream().map(fields::indexOf).toList()));
    }
    return new StoredTable(
        names.stream().map(toc.encoding()::display).toList(),
        names.stream().map(name -> kinds.getOrDefault(name, ValueKind.TEXT)).toList(),
        definition != null,
        parts);
  }

  private static List<String> fieldsOf(Toc toc, TocEntry data) {
    return ColumnList.ofCopy(data.copyStatement(), toc.encoding());
  }
}
