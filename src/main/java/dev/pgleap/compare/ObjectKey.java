package dev.pgleap.compare;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.Comparator;

/** Names an object alike on both sides. Overloaded operators and the like share one. Raw. */
record ObjectKey(String schema, String name, String type) implements Comparable<ObjectKey> {
  private static final Comparator<ObjectKey> ORDER =
      Comparator.comparing(ObjectKey::schema)
          .thenComparing(ObjectKey::name)
          .thenComparing(ObjectKey::type);

  static ObjectKey of(Catalog catalog, TocEntry entry) {
    String name =
        switch (entry.kind()) {
          case FUNCTION, PROCEDURE, AGGREGATE, CAST ->
              ObjectClass.ROUTINE.named(entry.tag()).name();
          // Old archives leave the table's name out of these tags.
          case CONSTRAINT, CHECK_CONSTRAINT, FK_CONSTRAINT, TRIGGER, RULE, POLICY, DEFAULT ->
              catalog.outermost(entry).tag() + ' ' + catalog.ownName(entry);
          default -> entry.tag();
        };
    // Old archives give these a schema.
    boolean global =
        entry.kind() == EntryKind.CAST || entry.kind() == EntryKind.PROCEDURAL_LANGUAGE;
    return new ObjectKey(
        global ? "" : Catalog.relationName(entry).schema(),
        name,
        isViewInDisguise(catalog, entry) ? "VIEW" : entry.description());
  }

  /** Old archives create a view that is in a cycle as a table, which a rule then converts. */
  private static boolean isViewInDisguise(Catalog catalog, TocEntry entry) {
    return entry.kind() == EntryKind.TABLE
        && catalog.parts(entry).stream()
            .anyMatch(part -> part.kind() == EntryKind.RULE && part.tag().endsWith("_RETURN"));
  }

  /** Whether such an entry adds something to a table. */
  static boolean isPart(EntryKind kind) {
    return switch (kind) {
      case INDEX,
          CONSTRAINT,
          CHECK_CONSTRAINT,
          FK_CONSTRAINT,
          TRIGGER,
          RULE,
          POLICY,
          ROW_SECURITY,
          STATISTICS,
          PUBLICATION_TABLE ->
          true;
      default -> false;
    };
  }

  @Override
  public int compareTo(ObjectKey other) {
    return ORDER.compare(this, other);
  }
}
