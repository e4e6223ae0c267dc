package dev.pgleap.plan.target;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Asks a server's catalog what a list of drops would meet. A drop is known by its position in the
 * list. The query needs an empty search path.
 */
public final class CleanQuery {
  /**
   * "tree" pairs each drop with all that it takes silently; a bound object cannot be dropped on its
   * own. "blocked" is what still depends on an object when its turn comes, and "hit" is what a
   * CASCADE would take beyond the list. Schemas and extensions are containers: they block nothing,
   * but are held by what stays. Casts, transforms and user mappings have no name to match.
   */
  private static final String SQL =
      """
      WITH RECURSIVE wanted(turn, class, schema, name) AS (VALUES %s
      ), named(class, schema, name, classid, objid) AS (%s
      ), attached_key AS (
        SELECT k.tableoid, k.oid, k.conindid FROM pg_constraint k
        JOIN pg_inherits ON inhrelid = k.conindid WHERE k.contype IN ('p', 'u', 'x')
      ), matched AS (
        SELECT w.turn, class IN ('SCHEMA', 'EXTENSION') AS container, n.classid, n.objid,
          class <> 'RULE' AND 0 < (SELECT count(*) FROM pg_depend d
            WHERE d.classid = n.classid AND d.objid = n.objid AND d.objsubid = 0
              AND d.deptype IN ('i', 'I', 'P')) OR k.oid IS NOT NULL AS bound
        FROM wanted w JOIN named n USING (class, schema, name)
        LEFT JOIN attached_key k ON k.tableoid = n.classid AND k.oid = n.objid
      ), tree(turn, container, direct, classid, objid) AS (
        SELECT m.turn, container, true, classid, objid FROM matched m WHERE NOT bound
        UNION
        SELECT t.turn, t.container, false, d.classid, d.objid
        FROM tree t JOIN pg_depend d ON d.refclassid = t.classid AND d.refobjid = t.objid
        WHERE d.deptype <> 'n'
      ), gone AS (
        SELECT classid, objid, min(t.turn) AS turn, bool_or(direct) AS listed,
          min(t.turn) FILTER (WHERE NOT direct) AS taken
        FROM tree t WHERE NOT container GROUP BY classid, objid
      ), uses AS (
        SELECT t.turn, t.container, t.classid AS refclassid, t.objid AS refobjid, d.classid, d.objid
        FROM tree t JOIN pg_depend d ON d.refclassid = t.classid AND d.refobjid = t.objid
        WHERE d.deptype = 'n' AND d.classid::regclass::text
          NOT IN ('pg_cast', 'pg_transform', 'pg_user_mapping')
        UNION ALL
        SELECT t.turn, t.container, t.classid, t.objid, k.tableoid, k.oid
        FROM tree t JOIN attached_key k ON t.classid = 'pg_class'::regclass AND t.objid = k.conindid
      ), blocked AS (
        SELECT u.turn, u.classid, u.objid,
          later.objid IS NULL OR (k.oid IS NOT NULL AND NOT later.listed) AS lost
        FROM uses u
        JOIN gone g ON (g.classid, g.objid, g.turn) = (u.refclassid, u.refobjid, u.turn)
        LEFT JOIN gone later ON later.classid = u.classid AND later.objid = u.objid
        LEFT JOIN pg_constraint k ON k.tableoid = u.classid AND k.oid = u.objid AND k.contype = 'f'
        WHERE coalesce(later.turn > u.turn, true)
      ), hit(turn, classid, objid) AS (
        SELECT b.turn, classid, objid FROM blocked b WHERE lost
        UNION
        SELECT hit.turn, o.classid, o.objid FROM hit, LATERAL (
          SELECT d.classid, d.objid FROM pg_depend d
          WHERE d.refclassid = hit.classid AND d.refobjid = hit.objid AND NOT EXISTS (
            SELECT 1 FROM pg_class c
            WHERE c.tableoid = hit.classid AND c.oid = hit.objid AND c.relkind NOT IN ('v', 'm'))
          UNION ALL
          SELECT 'pg_class'::regclass::oid, r.ev_class FROM pg_rewrite r
          WHERE r.tableoid = hit.classid AND r.oid = hit.objid AND r.rulename = '_RETURN') o
        WHERE NOT EXISTS (SELECT 1 FROM gone g WHERE g.classid = o.classid AND g.objid = o.objid)
      )
      SELECT 'EXISTS'::text, m.turn, (g.taken < m.turn OR bound AND g.taken >= 0)::text
      FROM matched m LEFT JOIN gone g USING (classid, objid)
      UNION
      SELECT 'BLOCKED', b.turn, '' FROM blocked b
      UNION
      SELECT 'HELD', u.turn, coalesce(holder.turn, -1)::text
      FROM uses u
      LEFT JOIN tree holder ON holder.container AND (holder.classid, holder.objid) = (u.classid, u.objid)
      LEFT JOIN gone g ON g.classid = u.classid AND g.objid = u.objid
      LEFT JOIN hit ON hit.classid = u.classid AND hit.objid = u.objid
      WHERE u.container AND g.objid IS NULL AND hit.objid IS NULL
      UNION
      SELECT
        CASE WHEN o.type IN ('view', 'materialized view', 'function', 'procedure', 'aggregate')
            AND NOT EXISTS (SELECT 1 FROM pg_depend d
              WHERE d.classid = h.classid AND d.objid = h.objid AND d.deptype IN ('e', 'i'))
          OR k.oid IS NOT NULL THEN 'DISCARDABLE' ELSE 'OUTSIDER' END,
        h.turn, CASE WHEN k.oid IS NULL THEN o.type ELSE 'foreign key' END || ' ' || o.identity
      FROM (SELECT classid, objid, max(hit.turn) AS turn FROM hit GROUP BY 1, 2) h
      CROSS JOIN LATERAL pg_identify_object(h.classid, h.objid, 0) o
      LEFT JOIN pg_constraint k ON k.tableoid = h.classid AND k.oid = h.objid AND k.contype = 'f'
      WHERE NOT EXISTS (
        SELECT 1 FROM pg_depend d JOIN hit ON hit.classid = d.refclassid AND hit.objid = d.refobjid
        WHERE d.classid = h.classid AND d.objid = h.objid AND d.objsubid = 0
          AND d.deptype NOT IN ('n', 'e', 'S') AND (d.deptype <> 'a' OR EXISTS (
            SELECT 1 FROM pg_class c
            WHERE c.tableoid = d.refclassid AND c.oid = d.refobjid AND c.relkind IN ('v', 'm'))))
      ORDER BY 1, 3
      """;

  private static final String DEFAULTS =
      """
      SELECT 'DEFAULT'::text, n.nspname::text, t.relname || ' ' || a.attname, o.tableoid, o.oid
      FROM pg_attrdef o JOIN pg_attribute a ON a.attrelid = o.adrelid AND a.attnum = o.adnum
      JOIN pg_class t ON t.oid = o.adrelid JOIN pg_namespace n ON n.oid = t.relnamespace
      """;

  /** Stands for an object that no drop takes. */
  public static final int STAYS = -1;

  private final int serverVersion;
  private final Set<Integer> asked = new HashSet<>();
  private final List<String> wanted = new ArrayList<>();
  private final Set<String> lookups = new LinkedHashSet<>();

  /**
   * What the drops would meet.
   *
   * @param asked the drops whose objects can be looked up
   * @param implied those whose object goes with that of another drop, and cannot go by itself
   * @param blocked those that would fail without CASCADE
   * @param holders for a schema or extension, the others that use it, or {@link #STAYS}
   */
  public record Impact(
      Set<Integer> asked,
      Set<Integer> existing,
      Set<Integer> implied,
      Set<Integer> blocked,
      Map<Integer, Set<Integer>> holders,
      List<Blocker> blockers) {
    public static final Impact UNKNOWN =
        new Impact(Set.of(), Set.of(), Set.of(), Set.of(), Map.of(), List.of());
  }

  /**
   * An object in the way of a drop, which no drop names.
   *
   * @param description raw, such as {@code view public.totals}
   * @param discardable whether it is a view, a routine or a foreign key
   */
  public record Blocker(int position, String description, boolean discardable) {}

  public CleanQuery(Catalog catalog, List<TocEntry> drops, int serverVersion) {
    this.serverVersion = serverVersion;
    Toc toc = catalog.toc();
    for (int position = 0; position < drops.size(); position++) {
      TocEntry entry = drops.get(position);
      ObjectClass type = ObjectClass.of(entry);
      String drop = Objects.requireNonNullElse(entry.dropStatement(), "");
      if (drop.isEmpty() || drop.startsWith("--")) {
        continue;
      }
      if (entry.kind() == EntryKind.DEFAULT) {
        String column = catalog.outermost(entry).tag() + ' ' + catalog.ownName(entry);
        ask(toc, position, "DEFAULT", ObjectClass.RELATION.named(entry.schema(), column), DEFAULTS);
      } else if (type != null
          && type != ObjectClass.LARGE_OBJECT
          && ObjectLookup.isPossible(type, serverVersion)) {
        ask(
            toc,
            position,
            type.name(),
            catalog.namesOf(entry).get(0),
            ObjectLookup.addresses(type));
      }
    }
  }

  public boolean isEmpty() {
    return asked.isEmpty();
  }

  /** The server guesses the sizes badly, and would spend longer compiling than running. */
  public String sql() {
    return (serverVersion >= 11_00_00 ? "SET LOCAL jit = off; " : "")
        + SQL.formatted(String.join(",\n", wanted), String.join("\nUNION ALL ", lookups));
  }

  public Impact parse(List<List<String>> rows) {
    Impact impact =
        new Impact(
            asked,
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashMap<>(),
            new ArrayList<>());
    for (List<String> row : rows) {
      int position = Integer.parseInt(row.get(1));
      String detail = row.get(2);
      switch (row.get(0)) {
        case "EXISTS" -> {
          impact.existing().add(position);
          if (Boolean.parseBoolean(detail)) {
            impact.implied().add(position);
          }
        }
        case "BLOCKED" -> impact.blocked().add(position);
        case "HELD" ->
            impact
                .holders()
                .computeIfAbsent(position, key -> new HashSet<>())
                .add(Integer.parseInt(detail));
        default ->
            impact.blockers().add(new Blocker(position, detail, row.get(0).equals("DISCARDABLE")));
      }
    }
    return impact;
  }

  private void ask(Toc toc, int position, String type, ObjectName name, String lookup) {
    asked.add(position);
    lookups.add(lookup);
    wanted.add(
        "(%s, '%s'::text, %s::text, %s::text)"
            .formatted(
                position,
                type,
                Snippets.literal(toc, name.schema()),
                Snippets.literal(toc, name.name())));
  }
}
