package dev.pgleap.plan.table;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.sql.Token;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Finds by name what an entry uses beyond its recorded dependencies. An archive has none for the
 * body of a routine or the index behind a constraint, and an old one none on an extension's types.
 */
final class Mentions {
  /** An archive does not list an extension's members. These are the ones that bodies often call. */
  private static final Map<String, Pattern> FUNCTIONS_BY_EXTENSION =
      Map.of(
          "pgcrypto", Pattern.compile("digest|hmac|crypt|gen_salt|gen_random_bytes|pgp_\\w+crypt"),
          "uuid-ossp", Pattern.compile("uuid_generate_v\\w+"));

  /** The text search dictionaries that come with PostgreSQL's own extensions. */
  private static final Map<String, String> EXTENSION_BY_DICTIONARY =
      Map.of("unaccent", "unaccent", "intdict", "dict_int", "xsyn", "dict_xsyn");

  /** A routine's body is a string, which may run a string that has a name in a string. */
  private static final int STRING_DEPTH = 3;

  private final Toc toc;
  private final Catalog catalog;
  private final List<TocEntry> extensions = new ArrayList<>();

  /** What SQL may name, by its name without schema or arguments. */
  private final Map<String, List<TocEntry>> byName = new HashMap<>();

  /** Text search configurations and dictionaries, by their name without schema. */
  private final Map<String, List<TocEntry>> searchObjects = new HashMap<>();

  Mentions(Catalog catalog) {
    toc = catalog.toc();
    this.catalog = catalog;
    for (TocEntry entry : toc.entries()) {
      ObjectClass type = ObjectClass.of(entry);
      if (type == ObjectClass.EXTENSION) {
        extensions.add(entry);
      } else if (type == ObjectClass.SEARCH_CONFIGURATION
          || type == ObjectClass.SEARCH_DICTIONARY) {
        searchObjects.computeIfAbsent(entry.tag(), key -> new ArrayList<>()).add(entry);
      } else if (type == ObjectClass.ROUTINE) {
        index(entry.tag().substring(0, Math.max(0, entry.tag().indexOf('('))), entry);
      } else if (type == ObjectClass.TYPE
          || type == ObjectClass.OPERATOR_CLASS
          || type == ObjectClass.COLLATION
          || entry.kind() == EntryKind.SEQUENCE) {
        index(entry.tag(), entry);
      }
    }
  }

  List<TocEntry> in(TocEntry entry) {
    List<TocEntry> found = new ArrayList<>();
    SqlText sql = SqlText.of(toc, entry);
    if (entry.dependencies().stream().anyMatch(id -> toc.find(id) == null)) {
      extensions.stream().filter(each -> sql.mentions(each.tag())).forEach(found::add);
    }
    String language = sql.get(sql.after("language")).value();
    if (entry.kind() == EntryKind.CONSTRAINT) {
      addForIndex(sql, entry, found);
    } else if (language.equals("sql") || language.equals("plpgsql")) {
      addNamed(new SqlText(toc, sql.get(sql.after("as")).value()), entry, found);
    }
    addSearchObjects(sql, STRING_DEPTH, found);
    return found;
  }

  /** SQL names these in strings: in a body, a trigger's arguments or a routine's settings. */
  private void addSearchObjects(SqlText sql, int depth, List<TocEntry> found) {
    for (Token token : sql.tokens()) {
      if (token.kind() != Token.Kind.STRING && token.kind() != Token.Kind.DOLLAR_STRING) {
        continue;
      }
      SqlText text = new SqlText(toc, token.value());
      List<String> name = text.name(0);
      if (!name.isEmpty() && text.nameEnd(0) == text.size()) {
        String last = name.get(name.size() - 1);
        searchObjects.getOrDefault(last, List.of()).stream()
            .filter(each -> name.size() == 1 || name.get(0).equals(each.schema()))
            .forEach(found::add);
        extensions.stream()
            .filter(each -> each.tag().equals(EXTENSION_BY_DICTIONARY.get(last)))
            .forEach(found::add);
      } else if (depth > 1) {
        addSearchObjects(text, depth - 1, found);
      }
    }
  }

  private void addForIndex(SqlText constraint, TocEntry entry, List<TocEntry> found) {
    boolean excludes = constraint.after("exclude") >= 0;
    if (excludes) {
      addNamed(constraint, entry, found);
    }
    // Only btree_gist lets a GiST index compare plain values.
    if (constraint.contains("without", "overlaps")
        || (excludes && (constraint.contains("with", "=") || constraint.contains("with", "<")))) {
      extensions.stream().filter(each -> each.tag().equals("btree_gist")).forEach(found::add);
    }
  }

  private void addNamed(SqlText sql, TocEntry user, List<TocEntry> found) {
    for (int at = 0; at < sql.size(); at++) {
      if (!sql.get(at).isName()) {
        continue;
      }
      String name = sql.get(at).value();
      boolean called = sql.is(at + 1, "(");
      // Any other bare word is more likely a column or a variable.
      if (called || sql.follows(at, ".") || sql.follows(at, "::") || sql.follows(at, "collate")) {
        candidates(sql, at, user).stream()
            .filter(each -> called || ObjectClass.of(each) != ObjectClass.ROUTINE)
            .forEach(found::add);
      }
      if (called) {
        extensions.stream().filter(each -> provides(each, name)).forEach(found::add);
      }
      if (called && name.matches("(next|curr|set)val")) {
        SqlText sequence = new SqlText(toc, sql.get(at + 2).value());
        found.addAll(candidates(sequence, sequence.nameEnd(0) - 1, user));
      }
    }
  }

  /** What the name whose last part is here may mean, short of what needs another table. */
  private List<TocEntry> candidates(SqlText sql, int at, TocEntry user) {
    List<String> schemas =
        sql.follows(at, ".") ? List.of(sql.get(at - 2).value()) : List.of("public", schemaOf(user));
    return byName.getOrDefault(sql.get(at).value(), List.of()).stream()
        .filter(each -> schemas.contains(schemaOf(each)))
        .filter(each -> catalog.dependencies(each).stream().noneMatch(Catalog::isRelation))
        .toList();
  }

  private static boolean provides(TocEntry extension, String function) {
    Pattern known = FUNCTIONS_BY_EXTENSION.get(extension.tag());
    return known == null ? extension.tag().equals(function) : known.matcher(function).matches();
  }

  private void index(String name, TocEntry entry) {
    byName.computeIfAbsent(name, key -> new ArrayList<>()).add(entry);
  }

  private static String schemaOf(TocEntry entry) {
    return Objects.requireNonNullElse(entry.schema(), "");
  }
}
