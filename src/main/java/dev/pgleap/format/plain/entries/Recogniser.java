package dev.pgleap.format.plain.entries;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import dev.pgleap.sql.Tokens;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells which entry a statement begins, if it has a form that the dump programs write. */
final class Recogniser {
  private static final Set<String> MODIFIERS =
      Set.of("or", "replace", "unlogged", "unique", "trusted", "procedural", "default");

  private final Tokens sql;
  private final @Nullable String searchedSchema;
  private final Encoding encoding;

  Recogniser(Tokens sql, @Nullable String searchedSchema, Encoding encoding) {
    this.sql = sql;
    this.searchedSchema = searchedSchema;
    this.encoding = encoding;
  }

  /** The entry, as yet without its definition. */
  @Nullable Draft draft() {
    return switch (sql.get(0).value()) {
      case "create" -> creation();
      case "alter" -> sql.is(1, "default", "privileges") ? defaultPrivileges() : alteration();
      case "comment" -> attachment("COMMENT");
      case "security" -> attachment("SECURITY LABEL");
      case "grant", "revoke" -> sql.after("on") < 0 ? membership() : attachment("ACL");
      case "refresh" -> {
        ObjectRef view = objectAt(1);
        yield view == null ? null : Draft.on("MATERIALIZED VIEW DATA", view);
      }
      case "select" -> call();
      default -> null;
    };
  }

  @Nullable ObjectRef objectAt(int position) {
    return ObjectRef.at(sql, position, searchedSchema);
  }

  @Nullable ObjectRef relationAt(int position) {
    return ObjectRef.named("TABLE", sql, position, searchedSchema);
  }

  /** Whether this is an ALTER that pg_dump puts behind the statement that creates an object. */
  boolean completesDefinition(ObjectRef altered) {
    int at = altered.end();
    if (sql.is(at, "alter")) {
      int change = at + (sql.is(at + 1, "column") ? 3 : 2);
      return sql.is(change, "set") || sql.is(change, "options") || sql.is(at + 1, "mapping");
    }
    return switch (sql.get(at).value()) {
      case "replica", "force", "cluster", "enable", "disable", "depends", "attach" -> true;
      case "set" -> !sql.is(at + 1, "schema");
      case "add" -> !altered.type().endsWith("TABLE") || sql.is(at + 3, "not", "null");
      default -> false;
    };
  }

  static Draft largeObject(String oid) {
    ObjectRef object = new ObjectRef("LARGE OBJECT", null, "", oid, oid, null, 0);
    return new Draft("BLOB", null, oid)
        .creating(object, "SELECT pg_catalog.lo_unlink('" + oid + "')");
  }

  private @Nullable Draft creation() {
    int at = 1;
    while (MODIFIERS.contains(sql.get(at).value()) || sql.is(at, "constraint", "trigger")) {
      at++;
    }
    ObjectRef object = objectAt(at);
    if (object == null) {
      return null;
    }
    if (object.type().equals("TYPE") && sql.is(object.end(), ";")) {
      return new Draft("SHELL TYPE", object.schema(), object.tag()).creating(object, null);
    }
    String description = object.type().equals("LANGUAGE") ? "PROCEDURAL LANGUAGE" : object.type();
    String drop = "DROP " + description + object.sql().substring(object.type().length());
    Draft draft =
        new Draft(description, object.schema(), object.tag())
            .creating(object, object.name().equals("_RETURN") ? null : drop)
            .about(object.table());
    draft.partitioned = description.equals("TABLE") && sql.after("partition", "by") >= 0;
    return draft;
  }

  private @Nullable Draft alteration() {
    ObjectRef object = objectAt(1);
    if (object == null) {
      return null;
    }
    int at = object.end();
    if (object.type().equals("DATABASE") || sql.is(at, "in", "database")) {
      String database = object.type().equals("ROLE") ? sql.get(at + 2).value() : object.name();
      return sql.is(at, "owner") || sql.is(at, "rename")
          ? null
          : Draft.on("DATABASE PROPERTIES", ObjectRef.of("DATABASE", null, database));
    } else if (sql.is(at, "add", "constraint")) {
      return constraint(object, at + 2);
    } else if (sql.is(at, "alter", "column")) {
      return columnPart(object, at + 2);
    } else if (sql.is(at, "attach", "partition")) {
      ObjectRef partition = relationAt(at + 2);
      return partition == null ? null : Draft.on(object.type() + " ATTACH", partition);
    } else if (sql.is(at, "enable", "row", "level", "security")) {
      return Draft.on("ROW SECURITY", object);
    } else if (sql.is(at + 1, "trigger", "all", ";")) {
      return Draft.on("TRIGGER SWITCH", object);
    } else if (sql.is(at, "owned", "by")) {
      return Draft.on("SEQUENCE OWNED BY", object);
    } else if (sql.after("trigger") > at && object.type().endsWith("TABLE")) {
      // A partition's trigger is made by its parent's, and only switched here.
      ObjectRef trigger = object.part("TRIGGER", sql.get(sql.after("trigger")).value(), at);
      return new Draft("TRIGGER", object.schema(), trigger.tag()).about(object);
    }
    return object.type().equals("PUBLICATION") && sql.is(at, "add")
        ? published(object, at + 1)
        : null;
  }

  private Draft constraint(ObjectRef table, int name) {
    ObjectRef constraint = table.part("CONSTRAINT", sql.get(name).value(), name + 1);
    boolean check = sql.is(name + 1, "check");
    String prefix = check ? "CHECK " : sql.is(name + 1, "foreign") ? "FK " : "";
    String only = check || table.type().equals("DOMAIN") ? " " : " ONLY ";
    String drop =
        "ALTER %s%s%s DROP CONSTRAINT %s"
            .formatted(
                table.type(), only, table.qualifiedName(), Quoting.identifier(constraint.name()));
    return new Draft(prefix + "CONSTRAINT", table.schema(), constraint.tag())
        .creating(constraint, drop)
        .about(table);
  }

  private @Nullable Draft columnPart(ObjectRef table, int column) {
    String name = sql.get(column).value();
    if (sql.is(column + 1, "set", "default")) {
      ObjectRef value = table.part("DEFAULT", name, column + 1);
      String drop =
          "ALTER %s ALTER COLUMN %s DROP DEFAULT".formatted(table.sql(), Quoting.identifier(name));
      return new Draft("DEFAULT", table.schema(), value.tag()).creating(value, drop).about(table);
    }
    int options = sql.after("as", "identity", "(", "sequence", "name");
    ObjectRef sequence = ObjectRef.named("SEQUENCE", sql, options, searchedSchema);
    return sequence == null
        ? null
        : new Draft("SEQUENCE", sequence.schema(), sequence.tag())
            .creating(sequence, null)
            .about(table);
  }

  private @Nullable Draft published(ObjectRef publication, int at) {
    if (sql.is(at, "tables", "in", "schema")) {
      String schema = sql.get(at + 3).value();
      return new Draft("PUBLICATION TABLES IN SCHEMA", schema, publication.name() + ' ' + schema);
    }
    ObjectRef table = objectAt(at);
    return table == null
        ? null
        : new Draft("PUBLICATION TABLE", table.schema(), publication.name() + ' ' + table.name())
            .about(table);
  }

  private @Nullable Draft attachment(String description) {
    int at = sql.after("on");
    at += sql.is(at, "procedural") ? 1 : 0;
    ObjectRef object = objectAt(at);
    if (object == null && description.equals("ACL") && !sql.is(at, "all")) {
      object = relationAt(at); // Old releases leave out the word TABLE.
    }
    if (object == null) {
      return null;
    }
    if (description.equals("ACL") && sql.follows(at, ")", "on")) {
      object = object.part("COLUMN", sql.get(at - 3).value(), at);
    }
    return new Draft(description, object.schema(), object.attachmentTag()).about(object);
  }

  private Draft membership() {
    String member = sql.get(sql.after("to")).value();
    return new Draft("ROLE MEMBERSHIP", null, member + ' ' + sql.get(1).value())
        .about(ObjectRef.of("ROLE", null, member));
  }

  private Draft defaultPrivileges() {
    int in = sql.after("in", "schema");
    String objects = sql.get(sql.after("on")).value().toUpperCase(Locale.ROOT);
    String tag = "DEFAULT PRIVILEGES FOR " + objects.replace("LARGE", "LARGE OBJECTS");
    Draft draft = new Draft("DEFAULT ACL", in < 0 ? null : sql.get(in).value(), tag);
    draft.owner = sql.is(3, "for") ? sql.get(5).value() : null;
    return draft;
  }

  private @Nullable Draft call() {
    int at = sql.is(1, "*", "from") ? 3 : 1;
    at += sql.is(at, "pg_catalog", ".") ? 2 : 0;
    Token argument = sql.get(at + 2);
    return switch (sql.get(at).value()) {
      case "lo_create" ->
          argument.value().matches("[1-9]\\d{0,9}") ? largeObject(argument.value()) : null;
      case "setval" -> {
        Tokens name = new Tokens(argument.value(), encoding, true);
        ObjectRef sequence = ObjectRef.named("SEQUENCE", name, 0, searchedSchema);
        boolean constant =
            argument.kind() == Token.Kind.STRING
                && !sql.get(at + 4).isName()
                && !sql.is(at + 4, "(");
        yield sequence == null || !constant ? null : Draft.on("SEQUENCE SET", sequence);
      }
      case "pg_restore_relation_stats", "pg_restore_attribute_stats" ->
          Draft.on(
              "STATISTICS DATA", ObjectRef.of("TABLE", valueOf("schemaname"), valueOf("relname")));
      case "pg_restore_extended_stats" ->
          Draft.on(
              "EXTENDED STATISTICS DATA",
              ObjectRef.of(
                  "STATISTICS", valueOf("statistics_schemaname"), valueOf("statistics_name")));
      default -> null;
    };
  }

  /** Of a call whose arguments are names and values in turn. */
  private String valueOf(String name) {
    int at = 0;
    while (at < sql.size() && !sql.get(at).value().equals(name)) {
      at++;
    }
    return sql.get(at + 2).value();
  }
}
