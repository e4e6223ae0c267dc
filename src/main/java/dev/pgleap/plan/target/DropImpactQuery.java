package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.Toc;
import java.util.List;

/**
 * Asks a server's catalog for the {@link AffectedObject affected objects} of dropping some
 * relations, and all that some schemas hold.
 */
public final class DropImpactQuery {
  /**
   * "gone" is what DROP takes silently, with the views and routines that CASCADE would take, and
   * "hit" adds what else would stop it. Whatever is an internal part of another object, or a
   * partition's share of one, is left to that object.
   */
  private static final String SQL =
      """
      WITH RECURSIVE %s, held(classid, objid) AS (
        SELECT classid, objid FROM content
        UNION
        SELECT d.classid, d.objid
        FROM held JOIN pg_depend d ON d.refclassid = held.classid AND d.refobjid = held.objid
        WHERE d.deptype <> 'n'
      ), rel AS (
        SELECT c.oid, c.relkind, c.relispartition, c.relrowsecurity, c.relispopulated,
          n.nspname::text AS schema, c.relname::text AS name
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      ), tree(oid) AS (
        SELECT oid FROM rel WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND ((schema, name) IN (VALUES %s)
          OR oid IN (SELECT objid FROM member WHERE classid = 'pg_class'::regclass))
        UNION
        SELECT i.inhrelid FROM tree JOIN pg_inherits i ON i.inhparent = tree.oid
        JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition
      ), above(oid) AS (
        SELECT oid FROM tree
        UNION
        SELECT i.inhparent FROM above JOIN pg_inherits i ON i.inhrelid = above.oid
        JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition
      ), shared(oid) AS (
        SELECT DISTINCT s.oid FROM tree
        JOIN pg_depend own ON own.refclassid = 'pg_class'::regclass AND own.refobjid = tree.oid
          AND own.classid = own.refclassid AND own.deptype = 'a'
        JOIN pg_class s ON s.oid = own.objid AND s.relkind = 'S'
        JOIN pg_depend d ON d.refclassid = own.classid AND d.refobjid = s.oid AND d.deptype = 'n'
        LEFT JOIN pg_attrdef a ON d.classid = a.tableoid AND a.oid = d.objid
        WHERE a.oid IS NULL OR a.adrelid NOT IN (SELECT oid FROM tree)
      ), gone(classid, objid) AS (
        SELECT 'pg_class'::regclass::oid, oid FROM tree
        UNION
        TABLE held
        UNION
        SELECT o.classid, o.objid
        FROM gone JOIN pg_depend d ON d.refclassid = gone.classid AND d.refobjid = gone.objid
        LEFT JOIN pg_rewrite r ON d.deptype = 'n'
          AND d.classid = r.tableoid AND r.oid = d.objid AND r.rulename = '_RETURN',
        LATERAL (SELECT CASE WHEN r.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass::oid END,
          coalesce(r.ev_class, d.objid)) o(classid, objid)
        WHERE CASE WHEN d.deptype = 'n'
          THEN (r.oid IS NOT NULL OR d.classid = 'pg_proc'::regclass) AND NOT EXISTS (
            SELECT FROM pg_depend e
            WHERE e.classid = o.classid AND e.objid = o.objid AND e.deptype IN ('e', 'i'))
          ELSE NOT (d.classid = 'pg_class'::regclass AND d.objid IN (SELECT oid FROM shared)) END
      ), hit AS (
        SELECT classid, objid FROM gone
        UNION
        SELECT CASE WHEN r.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass::oid END,
          coalesce(r.ev_class, d.objid)
        FROM gone JOIN pg_depend d ON d.refclassid = gone.classid AND d.refobjid = gone.objid
        LEFT JOIN pg_rewrite r
          ON d.classid = r.tableoid AND r.oid = d.objid AND r.rulename = '_RETURN'
        WHERE d.deptype = 'n'
        UNION
        SELECT tableoid, oid FROM pg_constraint WHERE confrelid IN (SELECT oid FROM above)
        UNION
        SELECT 'pg_class'::regclass::oid, oid FROM shared
      ), part(class, classid, objid, relid, name, implied) AS (
        SELECT 'CONSTRAINT', tableoid, oid, conrelid, conname, contype = 'n' OR NOT conislocal
        FROM pg_constraint
        UNION ALL SELECT 'TRIGGER', tableoid, oid, tgrelid, tgname, tgisinternal FROM pg_trigger
        UNION ALL SELECT 'RULE', tableoid, oid, ev_class, rulename, false FROM pg_rewrite
        UNION ALL SELECT 'POLICY', tableoid, oid, polrelid, polname, false FROM pg_policy
        UNION ALL SELECT 'PUBLISHED_TABLE', m.tableoid, m.oid, prrelid, pubname, false
        FROM pg_publication_rel m JOIN pg_publication p ON p.oid = m.prpubid
        UNION ALL SELECT NULL, tableoid, oid, adrelid, NULL, adrelid IN (SELECT oid FROM tree)
        FROM pg_attrdef
      ), judged AS (
        SELECT
          CASE
            WHEN r.oid IN (SELECT oid FROM tree) THEN 'DROPPED'
            WHEN r.oid IN (SELECT oid FROM shared) THEN 'SHARED_SEQUENCE'
            WHEN k.contype IS DISTINCT FROM 'f' AND ((hit.classid, hit.objid) NOT IN (TABLE gone)
              OR NOT p.implied
                AND p.relid NOT IN (SELECT objid FROM gone WHERE classid = 'pg_class'::regclass))
              THEN 'OUTSIDER'
            WHEN r.relkind = 'S' THEN 'SEQUENCE'
            WHEN r.relkind IN ('v', 'm') OR hit.classid = 'pg_proc'::regclass THEN 'DEPENDENT'
            WHEN p.implied OR r.schema = 'pg_toast' OR EXISTS (
              SELECT FROM pg_depend d WHERE d.classid = hit.classid AND d.objid = hit.objid
                AND d.objsubid = 0 AND d.deptype IN ('i', 'I', 'P')
                AND (r.relkind IN ('i', 'I') OR r.oid IS NULL)) THEN 'IMPLIED'
            WHEN k.contype = 'f' AND k.conrelid NOT IN (SELECT oid FROM tree) THEN 'INCOMING_KEY'
            ELSE 'OTHER'
          END AS kind,
          CASE WHEN r.oid IS NOT NULL THEN 'RELATION' WHEN x.oid IS NOT NULL THEN 'STATISTICS'
            ELSE coalesce(p.class, f.class) END AS class,
          coalesce(r.schema, t.schema, n.nspname::text, f.schema) AS schema,
          coalesce(r.name, t.name || ' ' || p.name, x.stxname::text, f.name) AS name,
          (SELECT type || ' ' || identity FROM pg_identify_object(hit.classid, hit.objid, 0)) AS about,
          t.schema AS table_schema, t.name AS table_name,
          CASE WHEN k.contype = 'f' THEN pg_get_constraintdef(k.oid) ELSE r.relkind::text END
        FROM hit
        LEFT JOIN rel r ON hit.classid = 'pg_class'::regclass AND r.oid = hit.objid
        LEFT JOIN part p ON p.classid = hit.classid AND p.objid = hit.objid
        LEFT JOIN rel t ON t.oid = p.relid
        LEFT JOIN pg_constraint k ON k.tableoid = hit.classid AND k.oid = hit.objid
        LEFT JOIN pg_statistic_ext x ON x.tableoid = hit.classid AND x.oid = hit.objid
        LEFT JOIN pg_namespace n ON n.oid = x.stxnamespace
        LEFT JOIN (%s) f(class, schema, name, classid, objid)
          ON f.classid = hit.classid AND f.objid = hit.objid
        WHERE r.relkind = 'S' OR (hit.classid, hit.objid) NOT IN (TABLE held)
      ), dropped AS (
        SELECT rel.*, format('%%I.%%I', schema, name) AS label FROM rel JOIN tree USING (oid)
      )
      SELECT * FROM judged WHERE kind <> 'IMPLIED' OR (class = 'RELATION' AND schema <> 'pg_toast')
      UNION ALL
      SELECT 'PARENT', 'RELATION', d.schema, d.name, d.label, p.schema, p.name, NULL
      FROM dropped d JOIN pg_inherits i ON i.inhrelid = d.oid JOIN rel p ON p.oid = i.inhparent
      UNION ALL
      SELECT 'ROWS', NULL, NULL, NULL, label, schema, name, NULL
      FROM dropped WHERE relkind IN ('r', 'm') AND relispopulated
      UNION ALL
      SELECT 'OTHER', 'ROW_SECURITY', schema, name, 'row security on ' || label, schema, name, NULL
      FROM dropped WHERE relrowsecurity
      UNION ALL
      SELECT 'OTHER', NULL, NULL, NULL, 'the subscription of ' || label, schema, name, NULL
      FROM dropped d JOIN pg_subscription_rel ON srrelid = d.oid
      UNION ALL
      SELECT 'EMPTIED', 'SCHEMA', '', schema, 'schema ' || quote_ident(schema), NULL, NULL, NULL FROM space
      UNION ALL
      SELECT 'CONTENT', CASE o.type WHEN 'publication namespace' THEN 'SCHEMA_PUBLICATION' END,
        c.schema, a.object_args[1], o.type || ' ' || o.identity, NULL, NULL,
        CASE o.type
          WHEN 'publication namespace'
            THEN format('ALTER PUBLICATION %%I DROP TABLES IN SCHEMA %%I;', a.object_args[1], c.schema)
          WHEN 'default acl' THEN (
            SELECT format('ALTER DEFAULT PRIVILEGES FOR ROLE %%s IN SCHEMA %%I REVOKE ALL ON %%s FROM %%s;',
              defaclrole::regrole, c.schema, CASE defaclobjtype WHEN 'r' THEN 'TABLES'
                WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS' ELSE 'TYPES' END,
              (SELECT string_agg(CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
                FROM aclexplode(defaclacl)))
            FROM pg_default_acl WHERE oid = c.objid)
          ELSE format('DROP %%s IF EXISTS %%s CASCADE;', upper(o.type),
            CASE o.type WHEN 'aggregate' THEN regexp_replace(o.identity, '[(][)]$', '(*)') ELSE o.identity END)
        END
      FROM content c, pg_identify_object(c.classid, c.objid, 0) o,
        pg_identify_object_as_address(c.classid, c.objid, 0) a
      """;

  private final String sql;

  /** The query needs an empty search path, and PostgreSQL 10. */
  public DropImpactQuery(Toc toc, List<ObjectName> names) {
    sql =
        SQL.formatted(
            SchemaContents.of(toc, names),
            Snippets.values(toc, names, ObjectClass.RELATION),
            ObjectLookup.addresses(ObjectClass.ROUTINE));
  }

  /** Gives the rows that {@link #parse} takes. */
  public String rows() {
    return sql + "ORDER BY about";
  }

  /** Gives one value, which changes whenever the rows do. */
  public String fingerprint() {
    return Snippets.fingerprint(sql);
  }

  public static AffectedObject parse(List<String> row) {
    return new AffectedObject(
        AffectedObject.Kind.valueOf(row.get(0)),
        row.get(1).isEmpty() ? null : ObjectClass.valueOf(row.get(1)).named(row.get(2), row.get(3)),
        row.get(4),
        ObjectClass.RELATION.named(row.get(5), row.get(6)),
        row.get(7));
  }
}
