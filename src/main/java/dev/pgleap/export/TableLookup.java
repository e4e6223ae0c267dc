package dev.pgleap.export;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Spelling;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds the stored rows for a name that a person typed, or says why there are none. */
record TableLookup(Catalog catalog, String archive, MessageListener messages) {
  private static final String RESTORE_IT = "restore the archive into a database and query it there";

  StoredTable find(String typed) throws PgleapException {
    TocEntry relation = onlyRelation(typed);
    if (relation.kind() == EntryKind.TABLE_DATA) {
      return StoredTable.of(catalog, null, dataOf(relation));
    }
    if (!Catalog.isTable(relation)) {
      throw notATable(relation);
    }
    StoredTable table = StoredTable.of(catalog, relation, dataOf(relation));
    catalog.hierarchy().warnIfDumpedAlone(relation, messages);
    warnOfHeirs(relation);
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
  private List<TocEntry> dataOf(TocEntry table) throws PgleapException {
    List<TocEntry> stored = new ArrayList<>();
    List<TocEntry> lacking = new ArrayList<>();
    for (TocEntry member : catalog.hierarchy().withPartitions(table)) {
      TocEntry data = catalog.data(member);
      if (data != null && data.hasData()) {
        stored.add(requireCopy(data));
      } else if (!Catalog.isPartitioned(member)) {
        lacking.add(member);
      }
    }
    if (stored.isEmpty() && !lacking.isEmpty()) {
      throw noRows(table);
    }
    for (TocEntry partition : lacking) {
      warn("the archive has no rows of partition " + nameOf(partition) + ", so they are left out");
    }
    stored.sort(Comparator.comparingInt(data -> catalog.toc().indexOf(data.dumpId())));
    return stored;
  }

  private TocEntry requireCopy(TocEntry data) throws PgleapException {
    if (data.copyStatement().isEmpty()) {
      throw refusal(
          "the rows of " + nameOf(data) + " are stored as INSERT statements (pg_dump --inserts)",
          "print them with pgleap -a -t TABLE -f - ARCHIVE, or " + RESTORE_IT);
    }
    return data;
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
    return new PgleapException(archive + ": " + problem, hint);
  }
}
