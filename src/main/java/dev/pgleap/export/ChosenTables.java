package dev.pgleap.export;

import static java.util.stream.Collectors.toSet;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.format.Container;
import dev.pgleap.plan.select.Selection;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Applies a restore's selection options to find the tables that get a file each. */
final class ChosenTables {
  private final Catalog catalog;
  private final RestoreOptions options;
  private final MessageListener messages;
  private final Set<Integer> named;
  private final Set<Integer> allowedData;

  private ChosenTables(Catalog catalog, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    this.catalog = catalog;
    this.options = options;
    this.messages = messages;
    RestoreOptions strict = options.toBuilder().with(RestoreFlag.STRICT_NAMES).build();
    Selection byName = Selection.of(catalog.toc(), strict, unheard -> {});
    byName.checkNames(messages);
    named = ids(byName);
    RestoreOptions rowsOnly = options.toBuilder().with(RestoreFlag.DATA_ONLY).build();
    allowedData = ids(Selection.ofAnyName(catalog.toc(), rowsOnly, messages));
  }

  static List<StoredTable> of(
      Catalog catalog, Container container, RestoreOptions options, MessageListener messages)
      throws IOException {
    TableLookup lookup = new TableLookup(catalog, container, messages);
    for (String typed : options.tables()) {
      lookup.refuseOtherRelations(typed);
    }
    List<StoredTable> tables = new ChosenTables(catalog, options, messages).tables(lookup);
    if (tables.isEmpty()) {
      throw new PgleapException(
          container.name() + ": there are no rows of any table to extract",
          "pgleap inspect shows which tables have data");
    }
    return tables;
  }

  private List<StoredTable> tables(TableLookup lookup) throws IOException {
    List<StoredTable> tables = new ArrayList<>();
    for (TocEntry entry : catalog.toc().entries()) {
      if (entry.kind() == EntryKind.BLOBS && named.contains(entry.dumpId())) {
        warn("large objects are not tables, so they are left out");
        break;
      }
    }
    for (TocEntry entry : catalog.toc().entries()) {
      if (!isChosen(entry) || hasChosenParent(entry) || isEmptiedByOptions(entry)) {
        continue;
      }
      PgleapException noRows = lookup.lackOfRows(entry);
      if (noRows != null) {
        warn(String.valueOf(noRows.getMessage()));
        continue;
      }
      StoredTable table = lookup.stored(entry, this::isAllowed);
      if (table.columns().isEmpty()) {
        warn("skipping " + table.name() + ", which has no stored columns");
      } else {
        tables.add(table);
      }
    }
    return tables;
  }

  private boolean isChosen(TocEntry entry) {
    boolean loneData =
        entry.kind() == EntryKind.TABLE_DATA
            && catalog.whole(entry) == null
            && catalog.allData(entry).get(0).equals(entry);
    if (!Catalog.isTable(entry) && !loneData) {
      return false;
    }
    TocEntry data = catalog.data(entry);
    return named.contains(entry.dumpId()) || (data != null && named.contains(data.dumpId()));
  }

  private boolean hasChosenParent(TocEntry table) {
    return catalog.hierarchy().partitionParent(table) != null
        && catalog.hierarchy().ancestors(table).stream().anyMatch(this::isChosen);
  }

  private boolean isEmptiedByOptions(TocEntry table) {
    List<TocEntry> data = new ArrayList<>();
    for (TocEntry member : catalog.hierarchy().withPartitions(table)) {
      data.addAll(catalog.allData(member));
    }
    return !data.isEmpty() && data.stream().noneMatch(this::isAllowed);
  }

  /** A partition comes with its table whatever its name, unless it is excluded. */
  private boolean isAllowed(TocEntry data) {
    Toc toc = catalog.toc();
    Predicate<String> isItsSchema =
        schema -> toc.encoding().raw(schema).filter(raw -> raw.equals(data.schema())).isPresent();
    return allowedData.contains(data.dumpId())
        && options.excludedSchemas().stream().noneMatch(isItsSchema);
  }

  private void warn(String text) {
    messages.report(Message.warning(text, null));
  }

  private static Set<Integer> ids(Selection selection) {
    return selection.steps().stream().map(step -> step.entry().dumpId()).collect(toSet());
  }
}
