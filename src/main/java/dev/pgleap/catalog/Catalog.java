package dev.pgleap.catalog;

import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an archive's entries are to each other: their names, and which is a part of which, such as
 * an index of its table. Dependencies do not say, since a policy depends on the tables that it
 * reads just as on its own. Safe to share between threads.
 */
public final class Catalog {
  private final Toc toc;
  private final Map<ObjectName, TocEntry> byName = new HashMap<>();
  private final Map<ObjectName, List<TocEntry>> scriptData = new HashMap<>();
  private final EntryMap<TocEntry> wholes;
  private final EntryMap<List<TocEntry>> parts;
  private final TableHierarchy hierarchy;

  private Catalog(Toc toc) {
    this.toc = toc;
    wholes = new EntryMap<>(toc);
    parts = new EntryMap<>(toc);
    for (TocEntry entry : toc.entries()) {
      addPart(entry, wholeByDependency(entry));
    }
    for (TocEntry entry : toc.entries()) {
      namesOf(entry).forEach(name -> byName.put(name, entry));
      if (toc.layout().script() && entry.kind() == EntryKind.TABLE_DATA) {
        scriptData.computeIfAbsent(relationName(entry), name -> new ArrayList<>(1)).add(entry);
      }
    }
    for (TocEntry entry : toc.entries()) {
      if (isNamedAfterItsWhole(entry)) {
        addPart(entry, byName.get(relationName(entry)));
      } else if (entry.kind() == EntryKind.USER_MAPPING) {
        String server = SqlText.of(toc, entry).get(6).value();
        addPart(entry, byName.get(ObjectClass.SERVER.named(server)));
      } else if (isCommentOnInheritedConstraint(entry)) {
        addPart(entry, byName.get(SqlText.of(toc, entry).relation(5, entry)));
      }
    }
    hierarchy = new TableHierarchy(this);
  }

  /** Gives the archive's catalog, which is built at the first call. */
  public static Supplier<Catalog> onDemand(Toc toc) {
    return onDemand(() -> toc);
  }

  public static Supplier<Catalog> onDemand(Supplier<Toc> toc) {
    return new Supplier<>() {
      private @Nullable Catalog built;

      @Override
      public synchronized Catalog get() {
        built = built == null ? new Catalog(toc.get()) : built;
        return built;
      }
    };
  }

  public Toc toc() {
    return toc;
  }

  public TableHierarchy hierarchy() {
    return hierarchy;
  }

  public static boolean isTable(TocEntry entry) {
    return entry.kind() == EntryKind.TABLE || entry.kind() == EntryKind.FOREIGN_TABLE;
  }

  /** Whether the table is partitioned, and so has no rows of its own. */
  public static boolean isPartitioned(TocEntry table) {
    return table.partitioned() || table.definition().contains("\nPARTITION BY ");
  }

  /** Whether the entry defines something that has columns. */
  public static boolean isRelation(TocEntry entry) {
    return isTable(entry)
        || entry.kind() == EntryKind.VIEW
        || entry.kind() == EntryKind.MATERIALIZED_VIEW;
  }

  /** An identity column's sequence is created by altering its table. */
  public static boolean isIdentity(TocEntry sequence) {
    return sequence.definition().startsWith("ALTER ");
  }

  /** For an entry whose tag is a relation's name. */
  public static ObjectName relationName(TocEntry entry) {
    return ObjectClass.RELATION.named(entry.schema(), entry.tag());
  }

  /** Whether the entry's tag is the name of the relation that it is a part of. */
  public static boolean isNamedAfterItsWhole(TocEntry entry) {
    return switch (entry.kind()) {
      case TABLE_DATA,
          TRIGGER_SWITCH,
          TABLE_ATTACH,
          INDEX_ATTACH,
          MATERIALIZED_VIEW_DATA,
          SEQUENCE_SET,
          SEQUENCE_OWNED_BY,
          STATISTICS_DATA ->
          true;
      default -> false;
    };
  }

  /** A NOT VALID check or NOT NULL, which pg_dump writes only for the table that passes it down. */
  public boolean isUnvalidated(TocEntry part) {
    return part.kind() == EntryKind.CHECK_CONSTRAINT
        || (part.kind() == EntryKind.CONSTRAINT && SqlText.of(toc, part).after("not", "null") >= 0);
  }

  /** An inherited NOT VALID constraint has no entry of its own for a comment to depend on. */
  public boolean isCommentOnInheritedConstraint(TocEntry entry) {
    return entry.kind() == EntryKind.COMMENT
        && entry.definition().startsWith("COMMENT ON CONSTRAINT ")
        && dependencies(entry).isEmpty();
  }

  /** pg_dump makes this a rule where the view needs a key of one of its tables. */
  public boolean isBodyOfView(TocEntry entry) {
    return entry.kind() == EntryKind.RULE && ownName(entry).equals("_RETURN");
  }

  public @Nullable TocEntry find(ObjectName name) {
    return byName.get(name);
  }

  /** What the entry is directly a part of, even if a plan derived it from one of the archive's. */
  public @Nullable TocEntry whole(TocEntry entry) {
    return toc.find(entry.dumpId()) == null ? wholeByDependency(entry) : wholes.get(entry);
  }

  /** The outermost whole of the entry, or itself. */
  public TocEntry outermost(TocEntry entry) {
    TocEntry whole = whole(entry);
    return whole == null ? entry : outermost(whole);
  }

  public List<TocEntry> parts(TocEntry entry) {
    return Objects.requireNonNullElse(parts.get(entry), List.of());
  }

  /** The table's {@code TABLE DATA} entry; such an entry is its own. */
  public @Nullable TocEntry data(TocEntry table) {
    return table.kind() == EntryKind.TABLE_DATA
        ? table
        : first(parts(table), part -> part.kind() == EntryKind.TABLE_DATA);
  }

  /** As {@link #data}, but a plain dump may have a table's rows in several entries. */
  public List<TocEntry> allData(TocEntry table) {
    TocEntry first = data(table);
    return first == null ? List.of() : scriptData.getOrDefault(relationName(first), List.of(first));
  }

  /** In the order that the server gives them: the inherited ones first. */
  public List<Column> columns(TocEntry table) {
    return TableColumns.of(this, table);
  }

  /** Those that the archive has, each once. */
  public List<TocEntry> dependencies(TocEntry entry) {
    List<TocEntry> found = new ArrayList<>();
    for (int id : new LinkedHashSet<>(entry.dependencies())) {
      TocEntry dependency = toc.find(id);
      if (dependency != null) {
        found.add(dependency);
      }
    }
    return found;
  }

  /** The tables that the entry depends on, itself or through one of their indexes or the like. */
  public List<TocEntry> tablesUsedBy(TocEntry entry) {
    List<TocEntry> tables = new ArrayList<>();
    for (TocEntry dependency : dependencies(entry)) {
      TocEntry table = dependency.kind() == EntryKind.SEQUENCE ? dependency : outermost(dependency);
      if (isTable(table)) {
        tables.add(table);
      }
    }
    return tables;
  }

  /** The names that creating the entry takes, its own first; a key also takes an index's. */
  public List<ObjectName> namesOf(TocEntry entry) {
    ObjectClass type = ObjectClass.of(entry);
    if (type == null) {
      return List.of();
    }
    String table = outermost(entry).tag();
    return switch (entry.kind()) {
      case BLOB_METADATA -> entry.largeObjectOids().stream().map(type::named).toList();
      case CONSTRAINT ->
          List.of(
              type.named(entry.schema(), table + ' ' + ownName(entry)),
              ObjectClass.RELATION.named(entry.schema(), ownName(entry)));
      case CHECK_CONSTRAINT, FK_CONSTRAINT, TRIGGER, RULE, POLICY, PUBLICATION_TABLE ->
          List.of(type.named(entry.schema(), table + ' ' + ownName(entry)));
      default -> List.of(type.named(entry.schema(), entry.tag()));
    };
  }

  /** The tag of a table's part without the table's name, which old archives do not put in. */
  public String ownName(TocEntry part) {
    String tag = part.tag();
    String table = outermost(part).tag();
    if (part.kind() == EntryKind.PUBLICATION_TABLE && tag.endsWith(' ' + table)) {
      return tag.substring(0, tag.length() - table.length() - 1);
    }
    return tag.startsWith(table + ' ') ? tag.substring(table.length() + 1) : tag;
  }

  /** The table that a foreign key points at. */
  public ObjectName referencedBy(TocEntry key) {
    SqlText sql = SqlText.of(toc, key);
    return sql.relation(sql.after("references"), key);
  }

  /** Such as {@code view public.totals}, for people. */
  public String describe(TocEntry entry) {
    String kind = entry.description().toLowerCase(Locale.ROOT);
    TocEntry table = outermost(entry);
    String own = toc.encoding().display(Quoting.identifier(ownName(entry)));
    String onTable = own + " on " + TableNames.typeable(toc, table);
    return switch (entry.kind()) {
      case FK_CONSTRAINT -> "foreign key " + onTable;
      case CONSTRAINT, CHECK_CONSTRAINT, TRIGGER, RULE, POLICY, DEFAULT -> kind + ' ' + onTable;
      case PUBLICATION_TABLE -> "publication " + onTable;
      case FUNCTION, PROCEDURE, AGGREGATE, OPERATOR -> kind + ' ' + toc.displayName(entry);
      case TABLE_DATA -> "the rows of " + TableNames.typeable(toc, entry);
      case CAST -> toc.displayName(entry).replaceFirst("^CAST", "cast");
      case ACL, SECURITY_LABEL ->
          (entry.kind() == EntryKind.ACL ? "privileges" : kind)
              + " on "
              + toc.encoding().display(entry.tag());
      case PUBLICATION_TABLES_IN_SCHEMA ->
          "publication %s of %s"
              .formatted(
                  toc.encoding().display(Quoting.identifier(SqlText.of(toc, entry).get(2).value())),
                  ObjectClass.SCHEMA.named(relationName(entry).schema()).describe(toc));
      case SEQUENCE ->
          (isIdentity(entry) ? "identity sequence " : "sequence ")
              + TableNames.typeable(toc, entry);
      default -> kind + ' ' + TableNames.typeable(toc, entry);
    };
  }

  /** Does nothing if there is no whole. */
  private void addPart(TocEntry part, @Nullable TocEntry whole) {
    // A damaged archive may describe a ring.
    if (whole != null && outermost(whole).dumpId() != part.dumpId()) {
      wholes.put(part, whole);
      if (parts.get(whole) == null) {
        parts.put(whole, new ArrayList<>(1));
      }
      parts(whole).add(part);
    }
  }

  private @Nullable TocEntry wholeByDependency(TocEntry entry) {
    List<TocEntry> dependencies = dependencies(entry);
    return switch (entry.kind()) {
      case ACL, COMMENT, SECURITY_LABEL -> first(dependencies, each -> true);
      case SEQUENCE -> first(dependencies, Catalog::isRelation);
      case DEFAULT,
          INDEX,
          CONSTRAINT,
          CHECK_CONSTRAINT,
          FK_CONSTRAINT,
          TRIGGER,
          RULE,
          POLICY,
          ROW_SECURITY,
          STATISTICS,
          PUBLICATION_TABLE ->
          entry.definition().startsWith("ALTER DOMAIN ")
              ? domainOf(entry, dependencies)
              : tableOf(entry, dependencies.stream().filter(Catalog::isRelation).toList());
      case EXTENDED_STATISTICS_DATA ->
          first(dependencies, each -> each.kind() == EntryKind.STATISTICS);
      default -> null;
    };
  }

  private @Nullable TocEntry domainOf(TocEntry constraint, List<TocEntry> dependencies) {
    ObjectName name = SqlText.of(toc, constraint).relation(2, constraint);
    return first(
        dependencies, each -> each.kind() == EntryKind.DOMAIN && relationName(each).equals(name));
  }

  private @Nullable TocEntry tableOf(TocEntry part, List<TocEntry> candidates) {
    if (candidates.size() < 2) {
      return first(candidates, each -> true);
    }
    SqlText sql = SqlText.of(toc, part);
    int at =
        sql.is(0, "alter")
            ? Math.max(sql.after("table"), sql.after("table", "only"))
            : switch (part.kind()) {
              case RULE -> sql.after(sql.is(0, "create", "rule") ? "to" : "view");
              case STATISTICS -> sql.after("from");
              default -> Math.max(sql.after("on"), sql.after("on", "only"));
            };
    ObjectName name = sql.relation(at, part);
    return first(candidates, each -> relationName(each).equals(name));
  }

  private static @Nullable TocEntry first(List<TocEntry> entries, Predicate<TocEntry> test) {
    for (TocEntry entry : entries) {
      if (test.test(entry)) {
        return entry;
      }
    }
    return null;
  }
}
