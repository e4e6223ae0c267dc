package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.Toc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What every restore learns of its database, in one query. Text is raw.
 *
 * @param objects the schemas, extensions and tables that exist
 * @param owned the schemas and extensions over which the user has the owner's rights
 * @param partitionParents the table that each partition is directly attached to
 */
public record TargetFacts(
    User user,
    Set<ObjectName> objects,
    Set<ObjectName> owned,
    List<ForeignKey> foreignKeys,
    Map<ObjectName, ObjectName> partitionParents) {
  public static final ObjectName PUBLIC = ObjectClass.SCHEMA.named("public");

  /** For a server that hides its catalog. */
  public static final TargetFacts UNKNOWN = parse(List.of());

  private static final String CONTENTS =
      """
      SELECT 'SCHEMA'::text, nspname::text, pg_has_role(%1$s, nspowner, 'USAGE')::text,
        ''::text, ''::text, ''::text
      FROM pg_namespace
      UNION ALL
      SELECT 'EXTENSION', extname::text, pg_has_role(%1$s, extowner, 'USAGE')::text, '', '', ''
      FROM pg_extension
      UNION ALL
      SELECT link.kind, n.nspname::text, c.relname::text, pn.nspname::text, p.relname::text, link.name
      FROM (
        SELECT 'TABLE'::text, oid, oid, ''::text FROM pg_class
        WHERE relkind IN ('r', 'p', 'f') AND oid >= 16384
        UNION ALL SELECT 'KEY', conrelid, confrelid, conname::text FROM pg_constraint WHERE contype = 'f'
        UNION ALL SELECT 'PARTITION', inhrelid, inhparent, '' FROM pg_inherits
      ) link(kind, child, parent, name)
      JOIN pg_class c ON c.oid = link.child JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_class p ON p.oid = link.parent JOIN pg_namespace pn ON pn.oid = p.relnamespace
      WHERE link.kind <> 'PARTITION' OR p.relkind = 'p'
      """;

  private static final String USER =
      """
      UNION ALL
      SELECT 'USER', rolname::text, rolsuper::text, rolcreaterole::text, rolcreatedb::text, ''
      FROM pg_roles WHERE rolname = %1$s
      """;

  /** The role that restores: that of {@code --role}, or else the one that logged in. */
  public record User(
      String name, boolean isSuperuser, boolean createsRoles, boolean createsDatabases) {}

  public record ForeignKey(String name, ObjectName table, ObjectName referenced) {}

  /** The queries for {@link #parse}, best first: some servers hide {@code pg_roles}. */
  public static List<String> queries(Toc toc, @Nullable String role) {
    String user = role == null ? "current_user" : Snippets.literal(toc, role) + "::name";
    return List.of((CONTENTS + USER).formatted(user), CONTENTS.formatted(user));
  }

  public static TargetFacts parse(List<List<String>> rows) {
    User user = new User("", false, false, false);
    Set<ObjectName> objects = new HashSet<>();
    Set<ObjectName> owned = new HashSet<>();
    List<ForeignKey> keys = new ArrayList<>();
    Map<ObjectName, ObjectName> parents = new HashMap<>();
    for (List<String> row : rows) {
      switch (row.get(0)) {
        case "USER" -> user = new User(row.get(1), isTrue(row, 2), isTrue(row, 3), isTrue(row, 4));
        case "TABLE" -> objects.add(table(row, 1));
        case "KEY" -> keys.add(new ForeignKey(row.get(5), table(row, 1), table(row, 3)));
        case "PARTITION" -> parents.put(table(row, 1), table(row, 3));
        default -> {
          ObjectName name = ObjectClass.valueOf(row.get(0)).named(row.get(1));
          objects.add(name);
          if (isTrue(row, 2)) {
            owned.add(name);
          }
        }
      }
    }
    return new TargetFacts(user, objects, owned, keys, parents);
  }

  public boolean has(ObjectName object) {
    return objects.contains(object);
  }

  /** Whether the schema or extension exists, and the user may neither drop it nor comment on it. */
  public boolean belongsToOthers(ObjectName object) {
    return has(object) && !owned.contains(object);
  }

  /** The top of the table's partition tree, or the table itself. */
  public ObjectName partitionRoot(ObjectName table) {
    ObjectName parent = partitionParents.get(table);
    return parent == null ? table : partitionRoot(parent);
  }

  /** What {@code -C} will find in the database that it creates on a server of that version. */
  public TargetFacts ofNewDatabase(int version) {
    Set<ObjectName> builtIn = Set.of(PUBLIC, ObjectClass.EXTENSION.named("plpgsql"));
    Set<ObjectName> ofDatabaseOwner = version >= 15_00_00 ? Set.of(PUBLIC) : Set.of();
    return new TargetFacts(
        user, builtIn, user.isSuperuser() ? builtIn : ofDatabaseOwner, List.of(), Map.of());
  }

  private static ObjectName table(List<String> row, int at) {
    return ObjectClass.RELATION.named(row.get(at), row.get(at + 1));
  }

  private static boolean isTrue(List<String> row, int at) {
    return Boolean.parseBoolean(row.get(at));
  }
}
