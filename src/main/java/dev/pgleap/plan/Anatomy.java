package dev.pgleap.plan;

import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.ObjectName;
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
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which entry is a part of which: an index of its table, a comment of that index. Dependencies do
 * not say, since a policy depends on the tables that it reads just as on its own.
 */
public final class Anatomy {
  private final Toc toc;
  private final Map<ObjectName, TocEntry> byName = new HashMap<>();
  private final EntryMap<TocEntry> wholes;
  private final EntryMap<List<TocEntry>> parts;

  public Anatomy(Toc toc) {
    this.toc = toc;
    wholes = new EntryMap<>(toc);
    parts = new EntryMap<>(toc);
    for (TocEntry entry : toc.entries()) {
      addPart(entry, wholeByDependency(entry));
    }
    for (TocEntry entry : toc.entries()) {
      namesOf(entry).forEach(name -> byName.put(name, entry));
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
  }

  /** Whether the entry defines something that has columns. */
  public static boolean isRelation(TocEntry entry) {
    return Partitions.isTable(entry)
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

  public static boolean isExtendedStatisticsData(TocEntry entry) {
    return entry.description().equals("EXTENDED STATISTICS DATA");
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

  public @Nullable TocEntry find(ObjectName name) {
    return byName.get(name);
  }

  /** What the entry is directly a part of. */
  public @Nullable TocEntry whole(TocEntry entry) {
    return wholes.get(entry);
  }

  /** The outermost whole of the entry, or itself. */
  public TocEntry outermost(TocEntry entry) {
    TocEntry whole = whole(entry);
    return whole == null ? entry : outermost(whole);
  }

  public List<TocEntry> parts(TocEntry entry) {
    return Objects.requireNonNullElse(parts.get(entry), List.of());
  }

  public List<TocEntry> dependencies(TocEntry entry) {
    return entry.dependencies().stream()
        .distinct()
        .map(toc::find)
        .filter(Objects::nonNull)
        .toList();
  }

  /** The names that creating the entry takes, its own first; a key also takes an index's. */
  public List<ObjectName> namesOf(TocEntry entry) {
    ObjectClass type = ObjectClass.of(entry);
    if (type == null) {
      return List.of();
    }
    String table = outermost(entry).tag();
    return switch (entry.kind()) {
      case BLOB_METADATA -> EntrySql.largeObjectOids(entry).stream().map(type::named).toList();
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

  /** The tables that a table is created under: by INHERITS, or in old archives PARTITION OF. */
  public List<ObjectName> inheritsFrom(TocEntry table) {
    SqlText sql = SqlText.of(toc, table);
    int list = Math.max(sql.after("inherits", "("), sql.after("partition", "of"));
    return sql.nameList(list).stream().map(at -> sql.relation(at, table)).toList();
  }

  /** The statement that attaches a partition; before PostgreSQL 14 its definition has that. */
  public @Nullable SqlText attachment(TocEntry table) {
    return Stream.concat(
            parts(table).stream().filter(part -> part.kind() == EntryKind.TABLE_ATTACH),
            Stream.of(table))
        .flatMap(entry -> SqlText.of(toc, entry).statements().stream())
        .filter(sql -> sql.after("attach", "partition") >= 0)
        .findFirst()
        .orElse(null);
  }

  /** The table that a partition is attached to, which the archive need not have. */
  public @Nullable ObjectName attachedTo(TocEntry table) {
    SqlText sql = attachment(table);
    return sql == null ? null : sql.relation(sql.after("only"), table);
  }

  /** A partition's parent, that one's parent, and so on. */
  public Set<ObjectName> tablesAbove(TocEntry partition) {
    Set<ObjectName> above = new LinkedHashSet<>();
    for (TocEntry table = partition; table != null; ) {
      ObjectName parent = attachedTo(table);
      table = parent != null && above.add(parent) ? find(parent) : null;
    }
    return above;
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
  public void addPart(TocEntry part, @Nullable TocEntry whole) {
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
      case SEQUENCE -> first(dependencies, Anatomy::isRelation);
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
              : tableOf(entry, dependencies.stream().filter(Anatomy::isRelation).toList());
      default ->
          isExtendedStatisticsData(entry)
              ? first(dependencies, each -> each.kind() == EntryKind.STATISTICS)
              : null;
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
    return entries.stream().filter(test).findFirst().orElse(null);
  }
}
