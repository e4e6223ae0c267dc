package dev.pgleap.plan.table;

import dev.pgleap.api.Section;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Target;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The rewrite of {@code --rename-schema}, after which an archive reads as if its objects had been
 * in the new schemas. An extension cannot be installed twice, so it and its members stay.
 */
public final class SchemaRenaming implements UnaryOperator<TocEntry> {
  private static final Set<EntryKind> NAMING_BARE_SCHEMAS =
      EnumSet.of(
          EntryKind.ACL,
          EntryKind.COMMENT,
          EntryKind.SECURITY_LABEL,
          EntryKind.DEFAULT_ACL,
          EntryKind.PUBLICATION_TABLES_IN_SCHEMA);

  private final Toc original;
  private final Supplier<Catalog> catalog;
  private final Map<String, String> newNames;

  /** The names in the old schemas that the archive knows, of whatever class. */
  private final Set<List<String>> known = new HashSet<>();

  private final Set<String> withExtensions = new HashSet<>();

  /** False for a dump of later sections alone, where no name can be looked up. */
  private final boolean hasDefinitions;

  private final Toc toc;

  /** The names are raw. With none, nothing changes. */
  public SchemaRenaming(Toc original, Map<String, String> newNames) {
    this.original = original;
    this.newNames = newNames;
    catalog = Catalog.onDemand(original);
    hasDefinitions =
        !newNames.isEmpty() && original.entries().stream().anyMatch(SchemaRenaming::isDefinition);
    if (newNames.isEmpty()) {
      toc = original;
      return;
    }
    original
        .entries()
        .forEach(entry -> withExtensions.add(SchemaNames.ofExtension(original, entry)));
    original.entries().stream().filter(this::moves).forEach(this::learnNames);
    toc =
        new Toc(
            original.header(), original.entries().stream().map(this).toList(), original.layout());
  }

  /** The entries with the new names. */
  public Toc toc() {
    return toc;
  }

  /** The same entries with the old names, by which the options select. */
  public Toc original() {
    return original;
  }

  /** The step of an original entry, for the renamed one. */
  public Step.OfEntry rename(Step.OfEntry step) {
    return newNames.isEmpty() ? step : step.with(apply(step.entry()));
  }

  /** Whether the target has any of the archive's tables under their old names. */
  public boolean isOriginalIn(Target target) {
    return original.entries().stream()
        .filter(
            entry -> hasDefinitions ? Catalog.isTable(entry) : entry.kind() == EntryKind.TABLE_DATA)
        .anyMatch(table -> target.has(Catalog.relationName(table)));
  }

  Map<String, String> newNames() {
    return newNames;
  }

  String newName(String schema) {
    return newNames.getOrDefault(schema, schema);
  }

  /** For an entry of either table of contents; a derived one stands for itself. */
  TocEntry archived(TocEntry entry) {
    return Objects.requireNonNullElse(original.find(entry.dumpId()), entry);
  }

  /** The archive's entry with the new names. */
  public TocEntry renamed(TocEntry entry) {
    return Objects.requireNonNullElse(toc.find(entry.dumpId()), entry);
  }

  /** Whether the entry's object goes into a new schema. */
  boolean isCopy(TocEntry entry) {
    return !SchemaNames.of(archived(entry)).equals(SchemaNames.of(renamed(entry)));
  }

  /** Whether the entry is in an old schema and stays there, as a part of an extension's member. */
  boolean staysBehind(TocEntry entry) {
    return newNames.containsKey(SchemaNames.of(archived(entry))) && !isCopy(entry);
  }

  /** Whether a name in an old schema is taken to be of something that the archive has. */
  boolean knows(String schema, String name) {
    return !hasDefinitions || known.contains(List.of(schema, name));
  }

  /** What the entry names in an old schema, and stays there, since the archive does not have it. */
  List<ObjectName> leftBehind(TocEntry entry) {
    SqlText sql = SqlText.of(original, archived(entry));
    List<ObjectName> names = new ArrayList<>();
    visit(
        sql,
        archived(entry),
        (schema, name, at) -> {
          if (!knows(schema, name) && !withExtensions.contains(schema)) {
            names.add(ObjectClass.RELATION.named(schema, name));
          }
        });
    return names;
  }

  @Override
  public TocEntry apply(TocEntry entry) {
    if (entry.kind() == EntryKind.SCHEMA) {
      // SchemaSetup creates the new schema, if the target lacks it, and nothing drops it.
      return !newNames.containsKey(entry.tag())
          ? entry
          : SchemaSetup.withoutCreation(entry)
              .with(
                  copy -> {
                    copy.tag = newName(entry.tag());
                    copy.dropStatement = "-- not dropped\n";
                  });
    }
    boolean moves = moves(entry);
    if (!moves && newNames.containsKey(SchemaNames.of(entry))) {
      return entry;
    }
    String subject = SchemaSetup.subjectOf(original, entry);
    String drop = entry.dropStatement();
    return entry.with(
        copy -> {
          copy.schema = moves ? newName(SchemaNames.of(entry)) : entry.schema();
          if (subject != null && newNames.containsKey(subject)) {
            copy.tag = "SCHEMA " + Quoting.identifier(newName(subject));
          }
          copy.definition = rewrite(entry.definition(), entry);
          copy.copyStatement = rewrite(entry.copyStatement(), entry);
          copy.dropStatement = drop == null ? null : rewrite(drop, entry);
        });
  }

  /** An archive has the rows, grants and policies of an extension's table without the table. */
  private boolean moves(TocEntry entry) {
    String schema = Catalog.relationName(entry).schema();
    if (!newNames.containsKey(schema)) {
      return false;
    }
    TocEntry outermost = catalog.get().outermost(entry);
    boolean isPart =
        switch (outermost.kind()) {
          case EXTENSION,
              TABLE_DATA,
              SEQUENCE_SET,
              ACL,
              SECURITY_LABEL,
              POLICY,
              ROW_SECURITY,
              PUBLICATION_TABLE ->
              true;
          default -> false;
        };
    return !(isPart && hasDefinitions);
  }

  private static boolean isDefinition(TocEntry entry) {
    return Catalog.isTable(entry)
        || entry.kind() == EntryKind.EXTENSION
        || entry.kind() == EntryKind.SCHEMA
        || (entry.section() == Section.PRE_DATA && !SchemaNames.of(entry).isEmpty());
  }

  private void learnNames(TocEntry entry) {
    String schema = SchemaNames.of(entry);
    if (ObjectClass.of(entry) == ObjectClass.ROUTINE) {
      // The tag has the arguments too, and the name itself may hold a parenthesis.
      SqlText sql = SqlText.of(original, entry);
      known.add(List.of(schema, sql.get(sql.after("(") - 2).value()));
    } else if (entry.kind() == EntryKind.CONSTRAINT) {
      known.add(List.of(schema, catalog.get().ownName(entry)));
    } else {
      known.add(List.of(schema, entry.tag()));
    }
    SqlText type = new SqlText(original, entry.kind() == EntryKind.TYPE ? entry.definition() : "");
    for (int at = 0; at < type.size(); at++) {
      if (type.follows(at, "multirange_type_name", "=")) {
        known.add(type.name(at));
      }
    }
  }

  private String rewrite(String text, TocEntry entry) {
    if (newNames.keySet().stream().noneMatch(old -> mayName(text, old))) {
      return text;
    }
    SqlText sql = new SqlText(original, text);
    Map<Integer, String> changes = new HashMap<>();
    visit(
        sql,
        entry,
        (schema, name, at) -> {
          // Whatever the archive lacks, rows and partitions must never go to the old schema.
          if (knows(schema, name) || Catalog.isNamedAfterItsWhole(entry)) {
            changes.put(at, Quoting.identifier(newName(schema)));
          }
        });
    for (int at = 0; at < sql.size(); at++) {
      String value = sql.get(at).value();
      if (sql.get(at).kind() == Token.Kind.STRING) {
        String changed = rewriteLiteral(sql, at, entry);
        if (!changed.equals(value)) {
          changes.put(at, original.literal(changed));
        }
      } else if (newNames.containsKey(value)
          && sql.get(at).isName()
          && isBareSchema(sql, at, entry)) {
        changes.put(at, Quoting.identifier(newName(value)));
      }
    }
    return sql.with(changes);
  }

  /** Quoting doubles some characters. */
  private static boolean mayName(String text, String schema) {
    return text.contains(schema.split("[\"'\\\\]", -1)[0]);
  }

  private interface Visitor {
    void visit(String schema, String name, int at);
  }

  /** Visits each name that an old schema qualifies. */
  private void visit(SqlText sql, TocEntry entry, Visitor visitor) {
    SchemaPositions positions = new SchemaPositions(sql, entry);
    for (int at = 0; at < sql.size(); at++) {
      String schema = sql.get(at).value();
      if (sql.startsName(at) && sql.is(at + 1, ".") && newNames.containsKey(schema)) {
        String name = nameAt(sql, at + 2);
        boolean namesType = catalog.get().find(ObjectClass.TYPE.named(schema, name)) != null;
        if (positions.isSchema(at, namesType)) {
          visitor.visit(schema, name, at);
        }
      }
    }
  }

  /** An operator has a token for each of its characters. */
  private static String nameAt(SqlText sql, int at) {
    if (sql.get(at).isName()) {
      return sql.get(at).value();
    }
    return sql.sql().substring(sql.get(at).start()).split("[^-+*/<>=~!@#%^&|`?]", 2)[0];
  }

  private static boolean isBareSchema(SqlText sql, int at, TocEntry entry) {
    return isInSearchPath(sql, at)
        || (NAMING_BARE_SCHEMAS.contains(entry.kind())
            && (sql.follows(at, "on", "schema") || sql.follows(at, "in", "schema")));
  }

  /** That of a routine, or of the database. */
  private static boolean isInSearchPath(SqlText sql, int at) {
    int first = at;
    while (sql.follows(first, ",") && sql.get(at).depth() == 0) {
      first -= 2;
    }
    return sql.follows(first, "to")
        && sql.is(first - 3, "set")
        && sql.get(first - 2).value().equals("search_path");
  }

  private String rewriteLiteral(SqlText sql, int at, TocEntry entry) {
    String value = sql.get(at).value();
    boolean isStatistics =
        entry.kind() == EntryKind.STATISTICS_DATA
            || entry.kind() == EntryKind.EXTENDED_STATISTICS_DATA;
    if (isStatistics
        ? sql.follows(at, ",") && sql.get(at - 2).value().matches("(statistics_)?schemaname")
        : isInSearchPath(sql, at)) {
      return newName(value);
    }
    String type = sql.typeOfLiteral(at);
    boolean isObject =
        type.matches("reg(class|type|proc|procedure|oper|operator|config|dictionary|collation)")
            || (entry.kind() == EntryKind.SEQUENCE_SET && sql.follows(at, "("));
    if (!isObject && !type.equals("regnamespace")) {
      return value;
    }
    SqlText names = new SqlText(original, value);
    Map<Integer, String> changes = new HashMap<>();
    for (int next = 0; next < names.size(); next++) {
      String schema = names.get(next).value();
      if (names.startsName(next)
          && newNames.containsKey(schema)
          && (!isObject || (names.is(next + 1, ".") && knows(schema, nameAt(names, next + 2))))) {
        changes.put(next, Quoting.identifier(newName(schema)));
      }
    }
    return names.with(changes);
  }
}
