package dev.pgleap.compare;

import dev.pgleap.api.Comparison.Change;
import dev.pgleap.api.Comparison.Difference;
import dev.pgleap.api.Comparison.Value;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.Column;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the definitions that were added, removed or changed. */
final class ObjectDiff {
  private final List<Side> sides;
  private final Scope scope;
  private final RestoreOptions options;
  private final MessageListener messages;
  private final Catalog first;
  private final Catalog second;

  /** Whether only the presence of objects, and tables' columns, can be compared. */
  private final boolean outlines;

  ObjectDiff(List<Side> sides, Scope scope, RestoreOptions options, MessageListener messages) {
    this.sides = sides;
    this.scope = scope;
    this.options = options;
    this.messages = messages;
    first = sides.get(0).catalog();
    second = sides.get(1).catalog();
    outlines = !sides.get(1).hasDefinitions();
  }

  List<Difference> find() {
    if (isDataOnly(first) != isDataOnly(second)) {
      if (!options.has(RestoreFlag.DATA_ONLY)) {
        messages.report(
            Message.warning("definitions are not compared, since one side has only data", null));
      }
      return List.of();
    }
    Map<ObjectKey, List<TocEntry>> before = objects(0);
    Map<ObjectKey, List<TocEntry>> after = objects(1);
    Set<ObjectKey> keys = new TreeSet<>(before.keySet());
    keys.addAll(after.keySet());
    List<Difference> found = new ArrayList<>();
    for (ObjectKey key : keys) {
      List<TocEntry> removed = new ArrayList<>();
      List<TocEntry> added = new ArrayList<>(after.getOrDefault(key, List.of()));
      for (TocEntry entry : before.getOrDefault(key, List.of())) {
        added.stream()
            .filter(other -> changes(entry, other).isEmpty())
            .findFirst()
            .ifPresentOrElse(added::remove, () -> removed.add(entry));
      }
      if (removed.size() == 1 && added.size() == 1) {
        TocEntry entry = removed.get(0);
        found.add(difference(Change.CHANGED, first, entry, changes(entry, added.get(0))));
      } else {
        removed.forEach(entry -> found.add(difference(Change.REMOVED, first, entry, List.of())));
        added.forEach(entry -> found.add(difference(Change.ADDED, second, entry, List.of())));
      }
    }
    return found;
  }

  private Map<ObjectKey, List<TocEntry>> objects(int side) {
    Catalog catalog = sides.get(side).catalog();
    Catalog other = sides.get(1 - side).catalog();
    Map<ObjectKey, List<TocEntry>> objects = new HashMap<>();
    List<String> ownPartitions = new ArrayList<>();
    for (TocEntry selected : scope.entries(side)) {
      TocEntry table = catalog.outermost(selected);
      if (isPartition(catalog, table)
          && !isPartition(other, other.find(Catalog.relationName(table)))
          && catalog.hierarchy().tablesAbove(table).stream()
              .anyMatch(it -> other.find(it) != null)) {
        if (Catalog.isTable(selected)) {
          ownPartitions.add(TableNames.typeable(catalog.toc(), table));
        }
        continue;
      }
      for (TocEntry entry : outlines && side == 0 ? withChecks(selected) : List.of(selected)) {
        if (outlines ? isInOutline(catalog, entry) : isDefinition(entry)) {
          ObjectKey key = ObjectKey.of(catalog, selected);
          if (!entry.equals(selected)) {
            key = new ObjectKey(key.schema(), entry.tag(), entry.description());
          }
          objects.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(entry);
        }
      }
    }
    if (!ownPartitions.isEmpty()) {
      messages.report(
          Message.note(
              "partitions that only the %s side has, which is no difference: %s"
                  .formatted(side == 0 ? "first" : "second", String.join(", ", ownPartitions))));
    }
    return objects;
  }

  /** A table, and an entry for each check in its definition, as a database has them. */
  private List<TocEntry> withChecks(TocEntry table) {
    List<TocEntry> entries = new ArrayList<>(List.of(table));
    if (Catalog.isTable(table) && !isPartition(first, table)) {
      SqlText sql = SqlText.of(first.toc(), table);
      for (int at = 0; at < sql.size(); at++) {
        if (sql.is(at, "constraint") && sql.is(at + 2, "check")) {
          String tag = table.tag() + ' ' + sql.get(at + 1).value();
          entries.add(LiveContents.entry(0, "CHECK CONSTRAINT", table.schema(), tag));
        }
      }
    }
    return entries;
  }

  private List<Value> changes(TocEntry before, TocEntry after) {
    List<Value> changes = new ArrayList<>();
    if (outlines) {
      if (Catalog.isTable(after)) {
        addColumnChanges(before, after, changes);
      }
      return changes;
    }
    if (!Definitions.areAlike(first.toc(), before, second.toc(), after)) {
      add(changes, "definition", before.definition().strip(), after.definition().strip());
    }
    if (!options.has(RestoreFlag.NO_OWNER)
        && !ObjectKey.isPart(before.kind())
        && before.hasOwner()
        && after.hasOwner()) {
      add(changes, "owner", before.owner(), after.owner());
    }
    if (!options.has(RestoreFlag.NO_TABLESPACES)) {
      add(changes, "tablespace", unless("", before.tablespace()), unless("", after.tablespace()));
    }
    if (!options.has(RestoreFlag.NO_TABLE_ACCESS_METHOD)) {
      add(changes, "access method", accessMethod(before), accessMethod(after));
    }
    return changes;
  }

  private void addColumnChanges(TocEntry before, TocEntry after, List<Value> changes) {
    Map<String, String> was = columnTypes(first, before);
    Map<String, String> is = columnTypes(second, after);
    Set<String> names = new LinkedHashSet<>(was.keySet());
    names.addAll(is.keySet());
    for (String name : names) {
      add(changes, "column " + display(Quoting.identifier(name)), was.get(name), is.get(name));
    }
  }

  private static Map<String, String> columnTypes(Catalog catalog, TocEntry table) {
    Map<String, String> types = new LinkedHashMap<>();
    for (Column column : catalog.columns(table)) {
      String type = column.type().replaceAll(ObjectClass.QUALIFIERS, "");
      types.put(column.name(), column.generated() ? type + ", generated" : type);
    }
    return types;
  }

  private void add(List<Value> changes, String name, @Nullable String was, @Nullable String is) {
    if (!Objects.equals(was, is)) {
      changes.add(
          new Value(name, was == null ? null : display(was), is == null ? null : display(is)));
    }
  }

  private String display(String raw) {
    return first.toc().encoding().display(raw);
  }

  private static Difference difference(
      Change change, Catalog catalog, TocEntry entry, List<Value> values) {
    return new Difference(change, entry.description(), catalog.toc().displayName(entry), values);
  }

  /** Data and statistics are none, and neither is the layout of partitions. */
  private static boolean isDefinition(TocEntry entry) {
    return switch (entry.kind()) {
      case SEQUENCE_SET,
          STATEMENT,
          TRIGGER_SWITCH,
          BLOB,
          BLOB_METADATA,
          STATISTICS_DATA,
          EXTENDED_STATISTICS_DATA,
          TABLE_ATTACH,
          INDEX_ATTACH,
          DATABASE,
          DATABASE_PROPERTIES ->
          false;
      default -> !entry.hasData();
    };
  }

  /** Whether both a dump and {@link LiveQuery} list such an object whenever it exists. */
  private static boolean isInOutline(Catalog catalog, TocEntry entry) {
    return switch (entry.kind()) {
      case SCHEMA -> !entry.tag().equals("public");
      case EXTENSION -> !entry.tag().equals("plpgsql");
      case SHELL_TYPE -> false;
      case CONSTRAINT -> !catalog.isUnvalidated(entry);
      case CHECK_CONSTRAINT ->
          !entry.definition().startsWith("ALTER DOMAIN ")
              && !isPartition(catalog, catalog.whole(entry));
      // Such an entry only disables a trigger that a parent passes down.
      case TRIGGER -> !entry.definition().stripLeading().startsWith("ALTER ");
      case RULE -> !entry.tag().endsWith("_RETURN");
      case USER_MAPPING, CAST, PUBLICATION_TABLES_IN_SCHEMA -> true;
      default -> isDefinition(entry) && ObjectClass.of(entry) != null;
    };
  }

  private static boolean isDataOnly(Catalog catalog) {
    List<TocEntry> entries = catalog.toc().entries();
    return entries.stream().anyMatch(entry -> entry.kind() == EntryKind.TABLE_DATA)
        && entries.stream()
            .noneMatch(entry -> Catalog.isTable(entry) || entry.kind() == EntryKind.EXTENSION);
  }

  private static boolean isPartition(Catalog catalog, @Nullable TocEntry table) {
    return table != null && Catalog.isTable(table) && catalog.hierarchy().attachedTo(table) != null;
  }

  private static @Nullable String accessMethod(TocEntry entry) {
    return unless("heap", unless("", entry.accessMethod()));
  }

  private static @Nullable String unless(String usual, @Nullable String value) {
    return usual.equals(value) ? null : value;
  }
}
