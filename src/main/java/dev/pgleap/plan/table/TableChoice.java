package dev.pgleap.plan.table;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.catalog.Spelling;
import dev.pgleap.catalog.TableHierarchy;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The objects that {@code --with-dependents} and {@code --rename-table} are about. */
public final class TableChoice {
  private final Toc toc;
  private final Catalog catalog;
  private final SchemaRenaming renaming;
  private final RestoreOptions options;
  private final TableHierarchy hierarchy;
  private final Set<TocEntry> named = new LinkedHashSet<>();
  private final Map<Integer, TocEntry> members = new LinkedHashMap<>();
  private final Map<TocEntry, String> newNames = new LinkedHashMap<>();
  private final Set<Integer> copied = new HashSet<>();
  private final List<TocEntry> sequences = new ArrayList<>();
  private final Map<String, String> archivedSchemas = new LinkedHashMap<>();
  private final List<TocEntry> otherObjects = new ArrayList<>();

  private TableChoice(Catalog catalog, SchemaRenaming renaming, RestoreOptions options) {
    this.renaming = renaming;
    toc = catalog.toc();
    this.catalog = catalog;
    this.options = options;
    hierarchy = catalog.hierarchy();
  }

  public TableChoice(
      Catalog catalog, SchemaRenaming renaming, RestoreOptions options, MessageListener messages)
      throws PgleapException {
    this(catalog, renaming, options);
    for (Map.Entry<String, String> rename : options.renamedTables().entrySet()) {
      chooseCopy(rename.getKey(), rename.getValue());
    }
    for (String typed : options.tables()) {
      choose(typed, messages);
    }
    if (options.tables().isEmpty() && options.renamedTables().isEmpty()) {
      for (String typed : options.schemas()) {
        chooseSchema(typed);
      }
    }
    // A mistyped -t alone only warns, as it does without --with-dependents.
    if ((options.has(RestoreFlag.UNDO_CASCADE) || !options.schemas().isEmpty())
        && members.isEmpty()
        && sequences.isEmpty()
        && archivedSchemas.isEmpty()) {
      throw new PgleapException("the selection matches nothing", Spelling.hint(List.of()));
    }
  }

  /** The one relation of that name in the chosen schemas; anything else is refused. */
  public static TocEntry single(Catalog catalog, RestoreOptions options, String typed)
      throws PgleapException {
    return new TableChoice(catalog, new SchemaRenaming(catalog.toc(), Map.of()), options)
        .required(typed);
  }

  /** The chosen tables and views, with all their partitions. */
  Collection<TocEntry> members() {
    return members.values();
  }

  boolean isMember(@Nullable TocEntry relation) {
    return relation != null && members.containsKey(relation.dumpId());
  }

  /** Whether the member is restored under another name. */
  boolean isCopied(@Nullable TocEntry relation) {
    return relation != null && copied.contains(relation.dumpId());
  }

  /** Whether the relation is restored under its own name. */
  boolean isRestored(@Nullable TocEntry relation) {
    return isMember(relation) && !isCopied(relation);
  }

  /** Whether the user named the member itself. */
  boolean isNamed(TocEntry member) {
    return named.contains(member);
  }

  /** Whether the member is not a partition of another. */
  boolean isTop(TocEntry member) {
    return !isMember(hierarchy.partitionParent(member));
  }

  List<TocEntry> tree(TocEntry member) {
    return hierarchy.withPartitions(member);
  }

  /** As typed. */
  Map<TocEntry, String> newNames() {
    return newNames;
  }

  /** Those that {@code -t} names, and those of the chosen schemas that no table owns. */
  List<TocEntry> sequences() {
    return sequences;
  }

  /** Those that are restored whole, which {@code -n} without {@code -t} asks for. */
  Set<String> schemas() {
    return archivedSchemas.keySet();
  }

  /** The name that the archive has for one of those. */
  String archivedName(String schema) {
    return archivedSchemas.getOrDefault(schema, schema);
  }

  /** What those schemas hold beside relations and sequences: types, routines and so on. */
  List<TocEntry> otherObjects() {
    return otherObjects;
  }

  /** Those that are installed in the chosen schemas. */
  List<TocEntry> extensions() {
    return toc.entries().stream()
        .filter(
            entry -> {
              String schema = SchemaNames.ofExtension(toc, entry);
              return schema.equals(archivedSchemas.get(schema));
            })
        .toList();
  }

  /** Adds the inheritance children that the target lacks, which a cascading drop takes too. */
  void addHeirs(Predicate<ObjectName> isLacking) throws PgleapException {
    Deque<TocEntry> parents = new ArrayDeque<>(members());
    for (TocEntry parent; (parent = parents.poll()) != null; ) {
      for (TocEntry heir : hierarchy.heirs(parent)) {
        if (isRestored(parent) && !isMember(heir) && isLacking.test(Catalog.relationName(heir))) {
          add(heir);
          parents.add(heir);
        }
      }
    }
  }

  private void chooseSchema(String typed) throws PgleapException {
    if (options.excludedSchemas().contains(typed)) {
      return;
    }
    String archived = SchemaNames.find(renaming.original(), typed);
    String schema = renaming.newName(archived);
    if (archived.equals(archivedSchemas.put(schema, archived))) {
      return;
    }
    boolean hasDefinitions = toc.entries().stream().anyMatch(each -> ObjectClass.of(each) != null);
    for (TocEntry entry : toc.entries()) {
      if (!schema.equals(entry.schema())
          || !archived.equals(renaming.archived(entry).schema())
          || catalog.whole(entry) != null) {
        continue;
      }
      if (Catalog.isRelation(entry) || !hasDefinitions) {
        add(entry);
      } else if (entry.kind() == EntryKind.SEQUENCE) {
        sequences.add(entry);
      } else if (ObjectClass.of(entry) != null && !isOnExtensionsTable(entry)) {
        otherObjects.add(entry);
      }
    }
  }

  /** For an entry that has no whole in the archive. */
  private static boolean isOnExtensionsTable(TocEntry entry) {
    return entry.kind() == EntryKind.POLICY
        || entry.kind() == EntryKind.ROW_SECURITY
        || entry.kind() == EntryKind.PUBLICATION_TABLE;
  }

  private TocEntry required(String typed) throws PgleapException {
    List<TocEntry> found = find(typed);
    if (found.isEmpty()) {
      throw new PgleapException(notFound(typed), hintFor(typed));
    }
    return theOnly(typed, found);
  }

  private void chooseCopy(String typed, String newName) throws PgleapException {
    TocEntry table = required(typed);
    if (newNames.put(table, newName) != null) {
      throw new PgleapException(
          "--rename-table names " + TableNames.typeable(toc, table) + " twice",
          "make one copy of a table at a time");
    }
    add(table);
    hierarchy.withPartitions(table).forEach(member -> copied.add(member.dumpId()));
  }

  private void choose(String typed, MessageListener messages) throws PgleapException {
    List<TocEntry> found = find(typed);
    if (found.stream().anyMatch(this::isCopied)) {
      return;
    }
    if (found.isEmpty()) {
      if (options.has(RestoreFlag.STRICT_NAMES)) {
        throw new PgleapException(notFound(typed), hintFor(typed));
      }
      messages.report(Message.warning(notFound(typed), hintFor(typed)));
      return;
    }
    if (!options.has(RestoreFlag.WITH_DEPENDENTS)) {
      throw new PgleapException(
          "table \"" + typed + "\" is selected, but --rename-table gives it no new name",
          "give it one, or add --with-dependents to restore it under its own");
    }
    for (TocEntry entry : options.has(RestoreFlag.CLEAN) ? List.of(theOnly(typed, found)) : found) {
      if (entry.kind() == EntryKind.SEQUENCE) {
        sequences.add(entry);
      } else if (hierarchy.withPartitions(entry).stream().anyMatch(this::isCopied)) {
        throw new PgleapException(
            "table \"" + typed + "\" is selected, and --rename-table names a partition of it",
            "restore the table and the copy in two runs");
      } else {
        add(entry);
      }
    }
  }

  private void add(TocEntry relation) throws PgleapException {
    if (!Catalog.isRelation(relation) && relation.kind() != EntryKind.SEQUENCE) {
      throw new PgleapException(
          "the archive has the data of %s but not its definition"
              .formatted(TableNames.typeable(toc, relation)),
          "load the rows with -a -t, or read them with pgleap extract");
    }
    named.add(relation);
    hierarchy.withPartitions(relation).forEach(member -> members.put(member.dumpId(), member));
  }

  private List<TocEntry> find(String typed) {
    return TableNames.find(renaming.original(), typed).stream()
        .filter(this::isInChosenSchema)
        .map(renaming::renamed)
        .toList();
  }

  private boolean isInChosenSchema(TocEntry entry) {
    String schema = toc.encoding().display(Objects.requireNonNullElse(entry.schema(), ""));
    return (options.schemas().isEmpty() || options.schemas().contains(schema))
        && !options.excludedSchemas().contains(schema);
  }

  private TocEntry theOnly(String typed, List<TocEntry> found) throws PgleapException {
    if (found.size() > 1) {
      throw new PgleapException(
          "table name \"" + typed + "\" is ambiguous",
          found.stream()
              .map(entry -> TableNames.typeable(toc, renaming.archived(entry)))
              .collect(Collectors.joining(", ", "name one of ", "")));
    }
    return found.get(0);
  }

  private static String notFound(String typed) {
    return "table \"" + typed + "\" not found";
  }

  private String hintFor(String typed) {
    return TableNames.find(renaming.original(), typed).isEmpty()
        ? Spelling.hint(TableNames.nearest(renaming.original(), typed))
        : "the archive has it, but -n or -N leaves it out";
  }
}
