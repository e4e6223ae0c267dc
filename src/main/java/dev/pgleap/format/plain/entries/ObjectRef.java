package dev.pgleap.format.plain.entries;

import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An object as a statement names it, such as {@code TRIGGER audit ON public.orders}. Text is raw.
 *
 * @param type SQL's words for it
 * @param arguments what SQL needs behind the name to tell it from its namesakes
 * @param table the relation or domain that it is on, if the statement says
 * @param end the position behind the name and its arguments
 */
record ObjectRef(
    String type,
    @Nullable String schema,
    String name,
    String arguments,
    String tag,
    @Nullable ObjectRef table,
    int end) {
  private static final String IN_SCHEMAS =
      """
      AGGREGATE,COLLATION,COLUMN,CONSTRAINT,CONVERSION,DOMAIN,FOREIGN TABLE,FUNCTION,INDEX,\
      MATERIALIZED VIEW,OPERATOR CLASS,OPERATOR FAMILY,OPERATOR,POLICY,PROCEDURE,RULE,SEQUENCE,\
      STATISTICS,TABLE,TEXT SEARCH CONFIGURATION,TEXT SEARCH DICTIONARY,TEXT SEARCH PARSER,\
      TEXT SEARCH TEMPLATE,TRIGGER,TYPE,VIEW""";
  private static final String OUTSIDE_SCHEMAS =
      """
      ACCESS METHOD,CAST,DATABASE,EVENT TRIGGER,EXTENSION,FOREIGN DATA WRAPPER,FOREIGN SERVER,\
      LANGUAGE,LARGE OBJECT,PUBLICATION,ROLE,SCHEMA,SERVER,SUBSCRIPTION,TABLESPACE,TRANSFORM,\
      USER MAPPING""";
  private static final Set<String> GLOBAL_TYPES = Set.of(OUTSIDE_SCHEMAS.split(","));
  private static final Map<String, List<String[]>> TYPES_BY_FIRST_WORD =
      Stream.of((IN_SCHEMAS + ',' + OUTSIDE_SCHEMAS).toLowerCase(Locale.ROOT).split(","))
          .map(type -> type.split(" "))
          .collect(Collectors.groupingBy(words -> words[0]));

  /** A script may have a million of these, so they share their strings. */
  record Key(String namespace, String schema, String name) {
    static Key of(String namespace, @Nullable String schema, String name) {
      return new Key(namespace.intern(), schema == null ? "" : schema.intern(), name);
    }
  }

  /** Reads the type and the name from a position on; null if no object is named there. */
  static @Nullable ObjectRef at(Tokens sql, int position, @Nullable String searchedSchema) {
    for (String[] words : TYPES_BY_FIRST_WORD.getOrDefault(sql.get(position).value(), List.of())) {
      if (sql.is(position, words)) {
        String type = String.join(" ", words).toUpperCase(Locale.ROOT);
        return named(type, sql, position + words.length, searchedSchema);
      }
    }
    return null;
  }

  static ObjectRef of(String type, @Nullable String schema, String name) {
    return new ObjectRef(type, schema, name, "", name, null, 0);
  }

  /** Reads the name of an object whose type is known. */
  static @Nullable ObjectRef named(
      String type, Tokens sql, int position, @Nullable String searchedSchema) {
    int at = position;
    at += sql.is(at, "if", "not", "exists") ? 3 : sql.is(at, "if", "exists") ? 2 : 0;
    at += sql.is(at, "only") ? 1 : 0;
    switch (type) {
      case "CAST" -> {
        return unnamed(type, sql, at, sql.closing(at) + 1);
      }
      case "TRANSFORM" -> {
        return unnamed(type, sql, at, sql.after("language") + 1);
      }
      case "USER MAPPING" -> {
        String tag =
            "USER MAPPING " + sql.get(at + 1).value() + " SERVER " + sql.get(at + 3).value();
        return new ObjectRef(type, null, "", sql.text(at, at + 4), tag, null, at + 4);
      }
      case "OPERATOR" -> {
        return Signatures.operator(sql, at, searchedSchema);
      }
      case "LARGE OBJECT" -> {
        String oid = sql.get(at).value();
        return oid.matches("\\d+") ? new ObjectRef(type, null, "", oid, oid, null, at + 1) : null;
      }
      default -> {}
    }
    List<String> parts = sql.name(at);
    boolean nameless = sql.is(at, "on") || sql.is(at, "concurrently");
    if (parts.isEmpty() || nameless) {
      return null;
    }
    int end = sql.nameEnd(at);
    int last = parts.size() - 1;
    String name = parts.get(last);
    String schema =
        GLOBAL_TYPES.contains(type) ? null : last > 0 ? parts.get(last - 1) : searchedSchema;
    return switch (type) {
      case "FUNCTION", "PROCEDURE", "AGGREGATE" -> Signatures.routine(type, schema, name, sql, end);
      case "OPERATOR CLASS", "OPERATOR FAMILY" -> {
        int method = sql.after("using");
        String using = " USING " + sql.text(method, method + 1);
        yield new ObjectRef(type, schema, name, using, name, null, method + 1);
      }
      case "COLUMN" ->
          last == 0
              ? null
              : of("TABLE", last > 1 ? parts.get(last - 2) : searchedSchema, parts.get(last - 1))
                  .part(type, name, end);
      case "TRIGGER", "POLICY", "CONSTRAINT", "RULE", "INDEX" -> {
        ObjectRef table = tableAfter(type, sql, end, searchedSchema);
        yield table == null
            ? new ObjectRef(type, schema, name, "", name, null, end)
            : table.part(type, name, end);
      }
      default -> new ObjectRef(type, schema, name, "", name, null, end);
    };
  }

  /** An object on this relation or domain. */
  ObjectRef part(String partType, String partName, int partEnd) {
    String partTag = partType.equals("INDEX") ? partName : name + ' ' + partName;
    return new ObjectRef(partType, schema, partName, "", partTag, this, partEnd);
  }

  /** Equal for all the ways to name one object. A column counts as its table. */
  Key key() {
    String namespace =
        switch (type) {
          case "FOREIGN TABLE", "VIEW", "MATERIALIZED VIEW", "SEQUENCE", "INDEX" -> "TABLE";
          case "DOMAIN" -> "TYPE";
          case "PROCEDURE", "AGGREGATE" -> "FUNCTION";
          case "FOREIGN SERVER" -> "SERVER";
          default -> type;
        };
    return type.equals("COLUMN") && table != null
        ? table.key()
        : Key.of(namespace, schema, type.startsWith("OPERATOR") ? tag + arguments : tag);
  }

  String qualifiedName() {
    return type.equals("OPERATOR")
        ? (schema == null ? "" : Quoting.identifier(schema) + '.') + name
        : name.isEmpty() ? "" : Quoting.qualified(schema, name);
  }

  /** What follows DROP. */
  String sql() {
    return table == null || type.equals("INDEX")
        ? type + ' ' + qualifiedName() + (type.equals("OPERATOR") ? " " : "") + arguments
        : type + ' ' + Quoting.identifier(name) + " ON " + table.qualifiedName();
  }

  /** The tag of a comment or a grant on the object. */
  String attachmentTag() {
    String own = name.isEmpty() || type.equals("OPERATOR") ? name : Quoting.identifier(name);
    if (table == null) {
      return type + ' ' + own + (type.equals("OPERATOR") ? " " : "") + arguments;
    }
    String on = Quoting.identifier(table.name);
    return type.equals("COLUMN")
        ? "COLUMN " + on + '.' + own
        : type + ' ' + own + (table.type.equals("DOMAIN") ? " ON DOMAIN " : " ON ") + on;
  }

  private static ObjectRef unnamed(String type, Tokens sql, int from, int to) {
    String words = sql.text(from, to);
    return new ObjectRef(type, null, "", words, type + ' ' + words, null, to);
  }

  private static @Nullable ObjectRef tableAfter(
      String type, Tokens sql, int from, @Nullable String searchedSchema) {
    String preposition = type.equals("RULE") && sql.is(0, "create") ? "to" : "on";
    for (int at = from; at < sql.size(); at++) {
      if (sql.is(at, preposition) && sql.get(at).depth() == 0) {
        boolean domain =
            sql.is(at + 1, "domain") && sql.get(at + 2).isName() && !sql.is(at + 2, "is");
        return domain && type.equals("CONSTRAINT")
            ? named("DOMAIN", sql, at + 2, searchedSchema)
            : named("TABLE", sql, at + 1, searchedSchema);
      } else if (type.equals("INDEX")) {
        break;
      }
    }
    return null;
  }
}
