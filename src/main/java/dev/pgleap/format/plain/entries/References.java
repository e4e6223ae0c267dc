package dev.pgleap.format.plain.entries;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Token;
import dev.pgleap.sql.Tokens;
import dev.pgleap.toc.EntryKind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Knows what a database's entries create, and makes an entry depend on those that its SQL names.
 * Like pg_dump, it does not look into a routine's body that is a string.
 */
final class References {
  /** After these words an unqualified name is a relation's, rather than a column's. */
  private static final Set<String> BEFORE_RELATIONS =
      Set.of(
          "table",
          "only",
          "on",
          "from",
          "join",
          "references",
          "to",
          "into",
          "update",
          "of",
          "setof",
          "returns",
          "::",
          "index",
          "partition");

  private static final Set<EntryKind> RELATIONS =
      EnumSet.of(
          EntryKind.TABLE,
          EntryKind.FOREIGN_TABLE,
          EntryKind.VIEW,
          EntryKind.MATERIALIZED_VIEW,
          EntryKind.SEQUENCE,
          EntryKind.INDEX,
          EntryKind.CONSTRAINT);

  private static final Map<String, String> GLOBAL_TYPES_BY_WORD =
      Map.of(
          "server", "SERVER",
          "wrapper", "FOREIGN DATA WRAPPER",
          "publication", "PUBLICATION",
          "language", "LANGUAGE",
          "schema", "SCHEMA",
          "using", "ACCESS METHOD",
          "method", "ACCESS METHOD",
          "extension", "EXTENSION");

  /** The keys of the objects that the script drops with CASCADE. */
  final Set<ObjectRef.Key> cascading = new HashSet<>();

  private final Map<ObjectRef.Key, Draft> byKey = new HashMap<>();

  /** By schema and name, whatever their type and arguments. */
  private final Map<ObjectRef.Key, Draft> byName = new HashMap<>();

  private final Map<String, List<Draft>> extensionsBySchema = new HashMap<>();

  @Nullable Draft find(@Nullable ObjectRef object) {
    return object == null ? null : byKey.get(object.key());
  }

  /** Gives a new entry its subject's entry and its schema's, in this order. */
  void link(Draft draft) {
    draft.whole = find(draft.subject);
    if (draft.whole == null && draft.subject != null) {
      // A constraint within CREATE TABLE has no entry, and a composite type's column is no table's.
      ObjectRef table = Objects.requireNonNullElse(draft.subject.table(), draft.subject);
      Draft type = find(ObjectRef.of("TYPE", table.schema(), table.name()));
      draft.whole = type != null ? type : find(table);
    }
    if (draft.whole != null) {
      draft.dependencies.add(draft.whole);
    } else if (draft.subject == null && draft.schema != null && draft.kind != EntryKind.STATEMENT) {
      depend(draft, find(ObjectRef.of("SCHEMA", null, draft.schema)));
    }
  }

  /** Lets later entries find the draft, which has this as its first statement. */
  void register(Draft draft, Tokens sql) {
    ObjectRef object = draft.object;
    if (object != null && draft.kind != EntryKind.DEFAULT) {
      byKey.put(object.key(), draft);
      if (object.table() == null || draft.kind == EntryKind.INDEX) {
        addName(object.schema(), object.name(), draft);
      }
    }
    if (object != null && draft.kind == EntryKind.CONSTRAINT) {
      ObjectRef index = ObjectRef.of("INDEX", object.schema(), object.name());
      byKey.putIfAbsent(index.key(), draft);
      addName(index.schema(), index.name(), draft);
    }
    if (draft.kind == EntryKind.EXTENSION) {
      String schema = sql.get(sql.after("schema")).value();
      extensionsBySchema.computeIfAbsent(schema, any -> new ArrayList<>()).add(draft);
    } else if (draft.whole != null
        && (draft.kind == EntryKind.CONSTRAINT || sql.is(1, "unique", "index"))) {
      draft.whole.addKey(draft);
    } else if (draft.kind == EntryKind.INDEX_ATTACH && draft.whole != null) {
      Draft partition = draft.whole.whole;
      for (Draft index : draft.dependencies) {
        if (index != draft.whole && index.whole != null && partition != null) {
          index.whole.addKey(draft);
          index.whole.addKey(partition);
        }
      }
    }
  }

  /**
   * Adds what a statement of the draft names. Unqualified names count only where they can occur.
   */
  void addNamed(Draft draft, Tokens sql, boolean allQualified, Encoding encoding) {
    int lists =
        Math.max(sql.after("inherits"), draft.kind == EntryKind.TABLE ? -1 : sql.after("from"));
    lists = lists < 0 ? sql.size() : lists - 1;
    for (int at = 0; at < sql.size(); at++) {
      Token token = sql.get(at);
      if (token.kind() == Token.Kind.STRING && namesAnObject(sql, at)) {
        List<String> name = new Tokens(token.value(), encoding, true).name(0);
        addNamed(draft, name, !allQualified, true);
      } else if (sql.follows(at, "multirange_type_name", "=") && sql.name(at).size() == 2) {
        byName.put(ObjectRef.Key.of("", sql.name(at).get(0), sql.name(at).get(1)), draft);
      } else if (sql.startsName(at)) {
        String word = sql.get(at - 1).value();
        String globalType = GLOBAL_TYPES_BY_WORD.get(word);
        if (globalType != null) {
          depend(draft, find(ObjectRef.of(globalType, null, token.value())));
        }
        boolean listed = at > lists && (word.equals("(") || word.equals(","));
        boolean relation = listed || BEFORE_RELATIONS.contains(word);
        addNamed(draft, nameOrOperator(sql, at), !allQualified, relation);
      }
    }
    // A foreign key needs the key that it points at, and GROUP BY may rely on one.
    if (draft.kind == EntryKind.FK_CONSTRAINT || draft.kind == EntryKind.RULE) {
      ObjectRef target = ObjectRef.named("TABLE", sql, sql.after("references"), draft.schema);
      Draft referenced = find(target);
      List<Draft> named = List.copyOf(draft.dependencies);
      (referenced == null ? named : List.of(referenced)).forEach(table -> addKeys(draft, table, 0));
    }
  }

  private void addNamed(
      Draft draft, List<String> name, boolean unqualified, boolean mayBeRelation) {
    boolean qualified = name.size() > 1;
    if (name.isEmpty() || (qualified ? name.get(0).equals("pg_catalog") : !unqualified)) {
      return;
    }
    String schema = qualified ? name.get(0) : Objects.requireNonNullElse(draft.schema, "");
    Draft found = byName.get(new ObjectRef.Key("", schema, name.get(qualified ? 1 : 0)));
    if (found == null && qualified && !isOwnName(draft, name)) {
      extensionsBySchema.getOrDefault(schema, List.of()).forEach(each -> depend(draft, each));
    }
    for (; found != null; found = found.namesake) {
      if (qualified || mayBeRelation || !RELATIONS.contains(found.kind)) {
        depend(draft, found);
      }
    }
  }

  private void addKeys(Draft draft, Draft table, int depth) {
    for (Draft found : table.keys) {
      if (found.kind != EntryKind.TABLE) {
        depend(draft, found);
      } else if (depth < 32) { // A damaged file may attach in a ring.
        addKeys(draft, found, depth + 1);
      }
    }
  }

  private void addName(@Nullable String schema, String name, Draft draft) {
    Draft earlier = byName.put(ObjectRef.Key.of("", schema, name), draft);
    // A range may give its multirange its own name, which the server refuses.
    draft.namesake = earlier == draft ? null : earlier;
  }

  private static boolean isOwnName(Draft draft, List<String> name) {
    return draft.object != null && draft.object.name().equals(name.get(1));
  }

  private static List<String> nameOrOperator(Tokens sql, int at) {
    if (!sql.is(at + 1, ".") || sql.get(at + 2).isName()) {
      return sql.name(at);
    }
    int end = at + 2;
    while (sql.get(end).value().matches("[-+*/<>=~!@#%^&|`?]")) {
      end++;
    }
    return List.of(sql.get(at).value(), sql.text(at + 2, end));
  }

  private static boolean namesAnObject(Tokens sql, int string) {
    return (sql.is(string + 1, "::") && sql.get(string + 2).value().startsWith("reg"))
        || sql.follows(string, "nextval", "(");
  }

  static void depend(Draft draft, @Nullable Draft dependency) {
    if (dependency != null && dependency != draft) {
      draft.dependencies.add(dependency);
    }
  }
}
