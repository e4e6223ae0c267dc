package dev.pgleap.compare;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.select.Selection;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the options select for comparing. A table is taken whole, with its parts and partitions, and
 * what the options leave out of one side is left out of the other too.
 */
final class Scope {
  private final List<Side> sides;
  private final RestoreOptions options;

  /** For each side, the dump IDs that the names select, and those that the other options allow. */
  private final List<Set<Integer>> named = new ArrayList<>();

  private final List<Set<Integer>> allowed = new ArrayList<>();
  private final Set<ObjectName> namedTables = new HashSet<>();
  private final Set<ObjectKey> excluded = new HashSet<>();

  Scope(List<Side> sides, RestoreOptions options, MessageListener messages) throws IOException {
    this.sides = sides;
    this.options = options;
    if (options.list().isPresent()) {
      throw new PgleapException(
          "a list of entries cannot select what to compare, since its numbers fit one side only",
          "select by name");
    }
    List<Message> common = null;
    for (Side side : sides) {
      Catalog catalog = side.catalog();
      List<Message> warnings = new ArrayList<>();
      allowed.add(ids(Selection.ofAnyName(catalog.toc(), options, warnings::add)));
      named.add(ids(Selection.of(catalog.toc(), namesOnly(options).build(), MessageListener.NONE)));
      for (TocEntry entry : catalog.toc().entries()) {
        if (isTableOrRows(entry) && named.get(named.size() - 1).contains(entry.dumpId())) {
          namedTables.add(Catalog.relationName(entry));
        }
        if (!allowed.get(allowed.size() - 1).contains(entry.dumpId())) {
          excluded.add(ObjectKey.of(catalog, entry));
        }
      }
      if (common != null) {
        warnings.retainAll(common);
      }
      common = warnings;
    }
    Objects.requireNonNull(common).forEach(messages::report);
    requireNames();
  }

  /** The selected entries of the first side, 0, or of the second. */
  List<TocEntry> entries(int side) {
    Catalog catalog = sides.get(side).catalog();
    return catalog.toc().entries().stream()
        .filter(entry -> allowed.get(side).contains(entry.dumpId()) && isNamed(side, entry))
        .filter(entry -> !excluded.contains(ObjectKey.of(catalog, entry)))
        .toList();
  }

  /** The table whose rows these count as: the highest selected one that they are a partition of. */
  ObjectName tableOf(int side, TocEntry data) {
    ObjectName table = Catalog.relationName(data);
    for (ObjectName above : tablesAbove(side, data)) {
      table = namedTables.contains(above) ? above : table;
    }
    return table;
  }

  private boolean isNamed(int side, TocEntry entry) {
    Catalog catalog = sides.get(side).catalog();
    TocEntry whole = catalog.outermost(entry);
    boolean isSchema = whole.kind() == EntryKind.SCHEMA;
    String schema =
        catalog
            .toc()
            .encoding()
            .display(isSchema ? whole.tag() : Catalog.relationName(whole).schema());
    if (options.excludedSchemas().contains(schema)) {
      return false;
    }
    if (isSchema && options.schemas().contains(schema)) {
      return Stream.of(options.tables(), options.indexes(), options.functions(), options.triggers())
          .allMatch(List::isEmpty);
    }
    return named.get(side).contains(entry.dumpId())
        || named.get(side).contains(whole.dumpId())
        || (isTableOrRows(whole)
            && tablesAbove(side, whole).stream().anyMatch(namedTables::contains));
  }

  /** A dump of data alone does not know its partitions, but the other side may. */
  private Set<ObjectName> tablesAbove(int side, TocEntry entry) {
    for (Side asked : List.of(sides.get(side), sides.get(1 - side))) {
      TocEntry table = asked.catalog().find(Catalog.relationName(entry));
      if (table != null) {
        return asked.catalog().hierarchy().tablesAbove(table);
      }
    }
    return Set.of();
  }

  /** A misspelt name would select nothing, and nothing is equal to nothing. */
  private void requireNames() throws PgleapException {
    List<RestoreOptions.Builder> single = new ArrayList<>();
    options.schemas().forEach(name -> single.add(RestoreOptions.builder().schema(name)));
    options.tables().forEach(name -> single.add(inSchemas(options).table(name)));
    options.indexes().forEach(name -> single.add(inSchemas(options).index(name)));
    options.functions().forEach(name -> single.add(inSchemas(options).function(name)));
    options.triggers().forEach(name -> single.add(inSchemas(options).trigger(name)));
    for (RestoreOptions.Builder each : single) {
      RestoreOptions one = each.with(RestoreFlag.STRICT_NAMES).build();
      Selection first = Selection.of(sides.get(0).catalog().toc(), one, MessageListener.NONE);
      Selection second = Selection.of(sides.get(1).catalog().toc(), one, MessageListener.NONE);
      if (first.steps().isEmpty() && second.steps().isEmpty()) {
        first.checkNames(MessageListener.NONE);
      }
    }
  }

  private static RestoreOptions.Builder inSchemas(RestoreOptions options) {
    RestoreOptions.Builder names = RestoreOptions.builder();
    options.schemas().forEach(names::schema);
    options.excludedSchemas().forEach(names::excludeSchema);
    return names;
  }

  private static RestoreOptions.Builder namesOnly(RestoreOptions options) {
    RestoreOptions.Builder names = inSchemas(options);
    options.tables().forEach(names::table);
    options.indexes().forEach(names::index);
    options.functions().forEach(names::function);
    options.triggers().forEach(names::trigger);
    return names;
  }

  private static boolean isTableOrRows(TocEntry entry) {
    return Catalog.isTable(entry) || entry.kind() == EntryKind.TABLE_DATA;
  }

  private static Set<Integer> ids(Selection selection) {
    return selection.steps().stream()
        .map(step -> step.entry().dumpId())
        .collect(Collectors.toSet());
  }
}
