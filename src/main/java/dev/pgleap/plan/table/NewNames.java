package dev.pgleap.plan.table;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.toc.TocEntry;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives each copied table, and each of its parts, a name that nothing else has. */
final class NewNames extends TableRule {
  /** The server cuts longer names short, which could make one equal to a live one. */
  private static final int MAX_NAME_BYTES = 63;

  private final Map<ObjectName, ObjectName> names = new HashMap<>();
  private final Set<ObjectName> taken = new HashSet<>();
  private final Set<String> relationNames = new HashSet<>();

  /** By the dump ID of a copied table: the scheme of the named table at or above it. */
  private final Map<Integer, Scheme> schemes = new HashMap<>();

  /** By the name that was tried first: the number to try next. Long names are cut to the same. */
  private final Map<ObjectName, Integer> nextNumbers = new HashMap<>();

  /** How the names under one renamed table change. The schema is null if each keeps its own. */
  private record Scheme(String from, String to, @Nullable String schema) {}

  NewNames(Shared shared) throws PgleapException {
    super(shared);
    for (Map.Entry<TocEntry, String> rename : choice.newNames().entrySet()) {
      TocEntry table = rename.getKey();
      Scheme scheme = parse(table, rename.getValue());
      ObjectName name = ObjectClass.RELATION.named(schemaFor(scheme, table), scheme.to());
      if (!taken.add(name) || name.equals(Catalog.relationName(table))) {
        throw new PgleapException(
            "--rename-table cannot give the name " + name.display(toc) + " to a second table",
            "choose another name for the copy");
      }
      names.put(Catalog.relationName(table), name);
      schemes.put(table.dumpId(), scheme);
      choice.tree(table).forEach(member -> schemes.putIfAbsent(member.dumpId(), scheme));
    }
    for (TocEntry entry : toc.entries()) {
      Scheme scheme = schemes.get(catalog.outermost(entry).dumpId());
      if (scheme != null && picked.isPicked(entry)) {
        for (ObjectName old : catalog.namesOf(entry)) {
          if (old.type() == ObjectClass.RELATION || old.type() == ObjectClass.STATISTICS) {
            names.computeIfAbsent(old, key -> fresh(key, scheme, schemaFor(scheme, entry)));
          }
        }
      }
    }
  }

  /** Null for anything that is not copied. */
  @Nullable ObjectName of(ObjectName old) {
    return names.get(old);
  }

  /** A constraint that has no index. It must get one name in a parent and in its children. */
  String ofConstraint(TocEntry table, String old) {
    Scheme scheme = Objects.requireNonNull(schemes.get(table.dumpId()));
    return names
        .computeIfAbsent(ObjectClass.CONSTRAINT.named(old), key -> fresh(key, scheme, ""))
        .name();
  }

  private Scheme parse(TocEntry table, String typed) throws PgleapException {
    String raw = toc.encoding().raw(typed).orElse("");
    SqlText sql = new SqlText(toc, raw);
    List<String> parts = sql.name(0);
    if (parts.isEmpty()
        || parts.size() > 2
        || sql.nameEnd(0) != sql.size()
        || sql.get(sql.size() - 1).end() < raw.stripTrailing().length()
        || raw.chars().filter(c -> c == '"').count() % 2 != 0
        || parts.contains("")) {
      throw new PgleapException(
          "\"%s\" is not a name for a table in encoding %s".formatted(typed, toc.encoding().name()),
          "write name or schema.name, in double quotes where SQL would need them");
    }
    if (!parts.stream().allMatch(this::fits)) {
      throw new PgleapException(
          "the name \"" + typed + "\" is too long", "a name has at most 63 bytes");
    }
    String schema = parts.size() == 2 && !parts.get(0).equals(table.schema()) ? parts.get(0) : null;
    if (schema != null && (toc.searchPath() == null || schema.startsWith("pg_"))) {
      throw new PgleapException(
          "cannot put a copy from this archive into schema " + toc.encoding().display(schema),
          "make the copy in the table's own schema, and move it with ALTER TABLE ... SET SCHEMA");
    }
    return new Scheme(table.tag(), parts.get(parts.size() - 1), schema);
  }

  private static @Nullable String schemaFor(Scheme scheme, TocEntry entry) {
    return scheme.schema() == null ? entry.schema() : scheme.schema();
  }

  /** A name that starts with the old table's gets the new one's in its place; others in front. */
  private ObjectName fresh(ObjectName old, Scheme scheme, @Nullable String schema) {
    String stem =
        old.name().startsWith(scheme.from() + '_')
            ? scheme.to() + old.name().substring(scheme.from().length())
            : scheme.to() + '_' + old.name();
    ObjectName first = old.type().named(schema, shortened(stem, ""));
    for (int attempt = nextNumbers.getOrDefault(first, 0); ; attempt++) {
      ObjectName name =
          attempt == 0 ? first : old.type().named(schema, shortened(stem, "" + attempt));
      if (catalog.find(name) == null
          && !picked.targetHas(name)
          && !picked.targetHas(ObjectClass.TYPE.named(schema, name.name()))
          // A check constraint must not share its name with a key of the same table.
          && !(name.type() == ObjectClass.CONSTRAINT && relationNames.contains(name.name()))
          && taken.add(name)) {
        if (name.type() == ObjectClass.RELATION) {
          relationNames.add(name.name());
        }
        if (attempt > 0) {
          nextNumbers.put(first, attempt + 1);
        }
        return name;
      }
    }
  }

  private String shortened(String stem, String suffix) {
    String text = toc.encoding().display(stem);
    String name = stem + suffix;
    while (!fits(name)) {
      text = text.substring(0, text.offsetByCodePoints(text.length(), -1));
      name = toc.encoding().raw(text).orElse(text.replaceAll("[^ -~]", "_")) + suffix;
    }
    return name;
  }

  /** The target's encoding may be the archive's, or UTF-8. */
  private boolean fits(String name) {
    int utf8 = toc.encoding().display(name).getBytes(StandardCharsets.UTF_8).length;
    return Math.max(name.length(), utf8) <= MAX_NAME_BYTES;
  }
}
