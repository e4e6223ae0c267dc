package dev.pgleap.export;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.catalog.Spelling;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.format.Container;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the stored rows for a name that a person typed, or says why there are none. */
record TableLookup(
    Catalog catalog, ColumnTypes types, Container container, MessageListener messages) {
  private static final String RESTORE_IT = "restore the archive into a database and query it there";

  TableLookup(Catalog catalog, Container container, MessageListener messages) {
    this(catalog, new ColumnTypes(catalog.toc()), container, messages);
  }

  StoredTable find(String typed) throws IOException {
    TocEntry relation = onlyRelation(typed);
    if (!holdsRows(relation)) {
      throw notATable(relation);
    }
    PgleapException noRows = lackOfRows(relation);
    if (noRows != null) {
      throw noRows;
    }
    warnOfHeirs(relation);
    return stored(relation, data -> true);
  }

  /** Fails if the name fits only views and sequences. */
  void refuseOtherRelations(String typed) throws PgleapException {
    List<TocEntry> found = TableNames.find(catalog.toc(), typed);
    if (!found.isEmpty() && found.stream().noneMatch(TableLookup::holdsRows)) {
      throw notATable(found.get(0));
    }
  }

  private static boolean holdsRows(TocEntry relation) {
    return Catalog.isTable(relation) || relation.kind() == EntryKind.TABLE_DATA;
  }

  /** Why the archive has none of the rows that the table had, if so. */
  @Nullable PgleapException lackOfRows(TocEntry table) {
    List<TocEntry> members = catalog.hierarchy().withPartitions(table);
    boolean hadRows = !members.stream().allMatch(Catalog::isPartitioned);
    return hadRows && members.stream().map(catalog::data).noneMatch(TableLookup::isStored)
        ? noRows(table)
        : null;
  }

  private static boolean isStored(@Nullable TocEntry data) {
    return data != null && data.hasData();
  }

  /** The table with those of its data entries that are wanted. */
  StoredTable stored(TocEntry relation, Predicate<TocEntry> wanted) throws IOException {
    Map<TocEntry, List<String>> fields = new LinkedHashMap<>();
    for (TocEntry data : dataOf(relation, wanted)) {
      fields.put(data, fieldsOf(data));
    }
    StoredTable table = StoredTable.of(catalog, types, relation, fields);
    catalog.hierarchy().warnIfDumpedAlone(relation, messages);
    for (StoredTable.Part part : table.parts()) {
      int missing = part.places().indexOf(-1);
      if (missing >= 0) {
        warn(
            "the rows of %s are stored without column \"%s\", which is given as NULL"
                .formatted(nameOf(part.data()), table.columns().get(missing)));
      }
    }
    return table;
  }

  /** A query on the table shows their rows too, so a user may well expect them. */
  private void warnOfHeirs(TocEntry table) {
    List<TocEntry> heirs = catalog.hierarchy().heirs(table);
    if (!heirs.isEmpty()) {
      messages.report(
          Message.warning(
              "the rows of tables that inherit from " + nameOf(table) + " are left out",
              "extract each by its own name, such as " + nameOf(heirs.get(0))));
    }
  }

  private TocEntry onlyRelation(String typed) throws PgleapException {
    List<TocEntry> found = TableNames.find(catalog.toc(), typed);
    if (found.isEmpty()) {
      throw refusal(
          "table \"" + typed + "\" not found",
          Spelling.hint(TableNames.nearest(catalog.toc(), typed)));
    }
    if (found.size() > 1) {
      List<String> candidates = found.stream().map(this::nameOf).toList();
      throw refusal(
          "\"" + typed + "\" is ambiguous: it could be " + String.join(" or ", candidates),
          "name the schema too, as in " + candidates.get(0));
    }
    return found.get(0);
  }

  /** The data entries of a table or of all its partitions, in stored order. */
  private List<TocEntry> dataOf(TocEntry table, Predicate<TocEntry> wanted) {
    List<TocEntry> stored = new ArrayList<>();
    for (TocEntry member : catalog.hierarchy().withPartitions(table)) {
      List<TocEntry> data = catalog.allData(member).stream().filter(TocEntry::hasData).toList();
      data.stream().filter(wanted).forEach(stored::add);
      if (data.isEmpty() && !Catalog.isPartitioned(member)) {
        warn("the archive has no rows of partition " + nameOf(member) + ", so they are left out");
      }
    }
    stored.sort(Comparator.comparingInt(data -> catalog.toc().indexOf(data.dumpId())));
    return stored;
  }

  /** A statement without a list has all columns of the table but the generated ones. */
  private List<String> fieldsOf(TocEntry data) throws IOException {
    List<String> listed = ColumnList.ofCopy(data.copyStatement(), catalog.toc().encoding());
    TocEntry table = catalog.whole(data);
    if (listed.isEmpty() && table != null) {
      return catalog.columns(table).stream()
          .filter(column -> !column.generated())
          .map(Column::name)
          .toList();
    }
    return data.copyStatement().isEmpty() ? InsertColumns.of(container, data) : listed;
  }

  private PgleapException noRows(TocEntry table) {
    if (table.kind() == EntryKind.FOREIGN_TABLE) {
      return refusal(
          nameOf(table) + " is a foreign table, whose rows are on its foreign server",
          "dump it with pg_dump --include-foreign-data");
    }
    return catalog.toc().entries().stream().anyMatch(TocEntry::hasData)
        ? refusal(
            "the rows of " + nameOf(table) + " were left out of the archive",
            "use a dump that was made without --exclude-table-data")
        : refusal(
            "the archive is schema-only, so it has no rows of " + nameOf(table),
            "use a dump that was made with its data");
  }

  private PgleapException notATable(TocEntry relation) {
    if (relation.kind() == EntryKind.SEQUENCE || relation.kind() == EntryKind.SEQUENCE_SET) {
      return refusal(
          nameOf(relation) + " is a sequence, which has no rows",
          "print its value with pgleap -a -t SEQUENCE -f - ARCHIVE");
    }
    String kind = relation.kind() == EntryKind.VIEW ? "view" : "materialized view";
    return refusal(
        nameOf(relation) + " is a " + kind + ", and a dump stores only its query",
        "extract the tables that it reads, or " + RESTORE_IT);
  }

  private String nameOf(TocEntry entry) {
    return TableNames.typeable(catalog.toc(), entry);
  }

  private void warn(String text) {
    messages.report(Message.warning(text, null));
  }

  private PgleapException refusal(String problem, String hint) {
    return new PgleapException(container.name() + ": " + problem, hint);
  }
}
