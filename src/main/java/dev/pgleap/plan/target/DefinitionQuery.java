package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.Toc;
import java.util.List;

/**
 * Asks a server's catalog for the {@link Definition definitions} of some relations, routines and
 * whole schemas.
 */
public final class DefinitionQuery {
  private static final int FIRST_WITH_ROW_FILTERS = 15_00_00;

  /**
   * "bare" begins a replay: it puts a table with nothing but columns in the relation's place.
   * Catalog columns that some releases lack are read through to_jsonb.
   */
  private static final String SQL =
      """
      WITH rel AS (
        SELECT c.oid AS relid, nspname::text AS schema, relname::text AS name, label, aside,
          format('%s CREATE TABLE %s (LIKE %I.pgleap_aside)', aside, label, nspname) AS bare
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
          format('%I.%I', nspname, relname) label,
          format('ALTER TABLE %s RENAME TO pgleap_aside;', label) aside
        WHERE (nspname::text, relname::text) IN (VALUES {relations})
      ), class(relid, oid) AS (
        SELECT relid, relid FROM rel
        UNION ALL SELECT relid, indexrelid FROM rel JOIN pg_index ON indrelid = relid
        UNION ALL SELECT relid, objid FROM rel JOIN pg_depend ON refobjid = relid
        JOIN pg_sequence ON seqrelid = objid
        WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype IN ('a', 'i')
      ), own(relid, classid, objid, subid, kind, aspect, value, replay) AS (
        SELECT relid, c.tableoid, c.oid, 0, f.* FROM rel JOIN pg_class c ON c.oid = relid
        LEFT JOIN pg_foreign_table ON ftrelid = relid, LATERAL (VALUES
          ('PLAIN', '', pg_get_viewdef(relid), format('%s CREATE %s VIEW %s AS %s %s', aside,
            CASE relkind WHEN 'm' THEN 'MATERIALIZED' END, label, rtrim(pg_get_viewdef(relid), ';'),
            CASE relkind WHEN 'm' THEN 'WITH NO DATA' END)),
          ('PLAIN', 'the partition key', pg_get_partkeydef(relid),
            bare || ' PARTITION BY ' || pg_get_partkeydef(relid)),
          (CASE WHEN relispartition THEN 'PLAIN' ELSE 'IMPLIED' END, 'the partition bounds',
            pg_get_expr(relpartbound, relid), NULL),
          ('PLAIN', 'the type', nullif(reloftype, 0)::regtype::text, NULL),
          ('PLAIN', 'FORCE ROW LEVEL SECURITY',
            CASE WHEN relforcerowsecurity THEN 'on' ELSE 'off' END, NULL),
          ('PLAIN', 'the replica identity', CASE relreplident WHEN 'd' THEN 'DEFAULT'
            WHEN 'f' THEN 'FULL' ELSE coalesce((SELECT 'USING INDEX ' || indexrelid::regclass
              FROM pg_index WHERE indrelid = relid AND indisreplident), 'NOTHING') END, NULL),
          ('PLAIN', 'the clustering index', (SELECT indexrelid::regclass::text FROM pg_index
            WHERE indrelid = relid AND indisclustered), NULL),
          ('PLAIN', 'the keys with disabled triggers', (
            SELECT string_agg(DISTINCT conname::text, ', ' ORDER BY conname::text)
            FROM pg_trigger JOIN pg_constraint k ON k.oid = tgconstraint
            WHERE tgrelid = relid AND contype = 'f' AND tgenabled = 'D'), NULL),
          ('PLAIN', 'the access method', (SELECT amname::text FROM pg_am WHERE oid = relam), NULL),
          ('PLAIN', 'the TOAST options', (SELECT string_agg(o, ', ' ORDER BY o)
            FROM pg_class t, unnest(t.reloptions) o WHERE t.oid = c.reltoastrelid), NULL),
          ('PLAIN', 'the server', (SELECT srvname::text FROM pg_foreign_server WHERE oid = ftserver), NULL),
          ('PLAIN', 'the foreign options',
            (SELECT string_agg(o, ', ' ORDER BY o) FROM unnest(ftoptions) o), NULL)) f
        UNION ALL
        SELECT relid, c.tableoid, c.oid, 0, f.*, NULL FROM class JOIN pg_class c ON c.oid = class.oid, LATERAL (VALUES
          (CASE WHEN c.oid = relid THEN 'OWNER' ELSE 'IMPLIED' END, 'the owner', relowner::regrole::text),
          (CASE WHEN relkind IN ('i', 'I') THEN 'IMPLIED' ELSE 'PLAIN' END, 'the persistence',
            CASE relpersistence WHEN 'u' THEN 'UNLOGGED' ELSE 'LOGGED' END),
          ('PLAIN', 'the tablespace', (SELECT spcname::text FROM pg_tablespace WHERE oid = reltablespace)),
          ('PLAIN', 'the options', (SELECT string_agg(o, ', ' ORDER BY o) FROM unnest(reloptions) o))) f
        UNION ALL
        SELECT relid, 'pg_class'::regclass, relid, attnum, f.*
        FROM rel JOIN pg_attribute a ON attrelid = relid AND attnum > 0 AND NOT attisdropped
        LEFT JOIN pg_attrdef ON adrelid = relid AND adnum = attnum,
          to_jsonb(a) j, format_type(atttypid, atttypmod) type, pg_get_expr(adbin, relid) expr,
          LATERAL (SELECT CASE j ->> 'attgenerated' WHEN 's' THEN 'STORED' WHEN 'v' THEN 'VIRTUAL' END) g(how),
          LATERAL (SELECT CASE WHEN how IS NULL THEN 'DEFAULT ' || expr
            ELSE format('GENERATED ALWAYS AS (%s) %s', expr, how) END) d(clause),
          LATERAL (VALUES
          (CASE WHEN attislocal THEN 'PLAIN' ELSE 'IMPLIED' END, '', type, NULL),
          ('PLAIN', 'the default', clause,
            format('%s; ALTER TABLE %s DROP %I, ADD %3$I %s ', bare, label, attname, type) || clause),
          ('PLAIN', 'the nullability', CASE WHEN attnotnull THEN 'NOT NULL' ELSE 'NULL' END, NULL),
          ('PLAIN', 'the identity',
            CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END, NULL),
          ('PLAIN', 'the collation', (SELECT format('%s.%I', collnamespace::regnamespace, collname)
            FROM pg_collation k, pg_type t
            WHERE k.oid = attcollation AND t.oid = atttypid AND typcollation <> k.oid), NULL),
          ('PLAIN', 'the storage', (SELECT CASE attstorage WHEN 'p' THEN 'PLAIN' WHEN 'm' THEN 'MAIN'
            WHEN 'e' THEN 'EXTERNAL' ELSE 'EXTENDED' END
            FROM pg_type WHERE oid = atttypid AND typstorage <> attstorage), NULL),
          ('PLAIN', 'the compression',
            CASE j ->> 'attcompression' WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END, NULL),
          ('PLAIN', 'the statistics target', nullif(attstattarget, -1)::text, NULL),
          ('PLAIN', 'the options', (SELECT string_agg(o, ', ' ORDER BY o)
            FROM unnest(attoptions || attfdwoptions) o), NULL)) f
        UNION ALL
        SELECT relid, c.tableoid, c.oid, 0, f.*
        FROM rel JOIN pg_index ON indrelid = relid JOIN pg_class c ON c.oid = indexrelid,
          regexp_replace(pg_get_indexdef(c.oid), ' ON ONLY ', ' ON ') def, LATERAL (VALUES
          (CASE WHEN relispartition OR EXISTS (SELECT FROM pg_constraint
              WHERE conrelid = relid AND conindid = c.oid AND contype <> 'f')
            THEN 'IMPLIED' ELSE 'PLAIN' END, '', def,
            format('%s; DROP INDEX %s CASCADE; %s', bare, c.oid::regclass, def)),
          ('PLAIN', 'the statistics targets', (SELECT string_agg(attnum || '=' || attstattarget, ', '
            ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attstattarget >= 0), NULL)) f
        UNION ALL
        SELECT relid, 'pg_class'::regclass, oid, 0, 'PLAIN', '',
          {sequence}, NULL
        FROM class JOIN pg_sequence ON seqrelid = oid
        UNION ALL
        SELECT relid, k.tableoid, k.oid, 0, f.*
        FROM rel JOIN pg_constraint k ON conrelid = relid AND contype <> 't',
          pg_get_constraintdef(k.oid) def, LATERAL (VALUES
          (CASE WHEN conislocal AND contype <> 'n' THEN 'PLAIN' ELSE 'IMPLIED' END, '', def,
            CASE WHEN contype IN ('c', 'x') THEN format('%s; %s ALTER TABLE %s ADD CONSTRAINT %I %s', bare,
              'ALTER INDEX ' || nullif(conindid, 0)::regclass || ' RENAME TO pgleap_index;',
              label, conname, def) END),
          (CASE WHEN contype = 'n' THEN 'PLAIN' ELSE 'IMPLIED' END, 'the state',
            CASE WHEN convalidated THEN 'valid' ELSE 'NOT VALID' END, NULL)) f
        UNION ALL
        SELECT relid, t.tableoid, t.oid, 0, f.*
        FROM rel JOIN pg_trigger t ON tgrelid = relid AND (NOT tgisinternal OR tgconstraint = 0),
          pg_get_triggerdef(t.oid) def, LATERAL (VALUES
          (CASE WHEN tgisinternal OR to_jsonb(t) ->> 'tgparentid' <> '0' THEN 'IMPLIED' ELSE 'PLAIN' END,
            '', def, bare || '; ' || def),
          ('PLAIN', 'the state', CASE tgenabled {states} END, NULL)) f
        UNION ALL
        SELECT relid, r.tableoid, r.oid, 0, 'PLAIN', f.*
        FROM rel JOIN pg_rewrite r ON ev_class = relid AND rulename <> '_RETURN',
          pg_get_ruledef(r.oid) def, LATERAL (VALUES
          ('', def, 'CREATE OR REPLACE' || substr(def, length('CREATE') + 1)),
          ('the state', CASE ev_enabled {states} END, NULL)) f
        UNION ALL
        SELECT relid, p.tableoid, p.oid, 0, CASE WHEN polpermissive THEN 'ACCESS' ELSE 'PLAIN' END,
          '', def, format('%s; CREATE POLICY %I ON %s %s', bare, polname, label, def)
        FROM rel JOIN pg_policy p ON polrelid = relid, concat_ws(' ',
          CASE WHEN NOT polpermissive THEN 'AS RESTRICTIVE' END,
          'FOR', CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE'
            WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
          'TO', (SELECT string_agg(CASE r WHEN 0 THEN 'PUBLIC' ELSE r::regrole::text END, ', ' ORDER BY r)
            FROM unnest(polroles) r),
          'USING (' || pg_get_expr(polqual, relid) || ')',
          'WITH CHECK (' || pg_get_expr(polwithcheck, relid) || ')') def
        UNION ALL
        SELECT relid, m.tableoid, m.oid, 0, 'ACCESS', '', nullif(def, ''),
          format('%s; ALTER PUBLICATION %I ADD TABLE %s %s', bare, pubname, label, def)
        FROM rel JOIN pg_publication_rel m ON prrelid = relid JOIN pg_publication p ON p.oid = prpubid,
          concat_ws(' ', (SELECT '(' || string_agg(quote_ident(attname), ', ' ORDER BY attname) || ')'
            FROM pg_attribute WHERE attrelid = relid AND attnum = ANY ({published columns}::int2[])),
          'WHERE (' || pg_get_expr({row filter}, relid) || ')') def
        UNION ALL
        SELECT relid, x.tableoid, x.oid, 0, f.* FROM rel JOIN pg_statistic_ext x ON stxrelid = relid,
          pg_get_statisticsobjdef(x.oid) def, LATERAL (VALUES
          ('PLAIN', '', def,
            format('%s; DROP STATISTICS %s.%I; %s', bare, stxnamespace::regnamespace, stxname, def)),
          ('OWNER', 'the owner', stxowner::regrole::text, NULL),
          ('PLAIN', 'the statistics target', nullif(to_jsonb(x) ->> 'stxstattarget', '-1'), NULL)) f
      ), acl(relid, objid, subid, owner, items) AS (
        SELECT relid, c.oid, 0, relowner, coalesce(relacl,
          acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))
        FROM class JOIN pg_class c ON c.oid = class.oid WHERE relkind NOT IN ('i', 'I')
        UNION ALL
        SELECT relid, relid, attnum, relowner, attacl FROM rel JOIN pg_class c ON c.oid = relid
        JOIN pg_attribute ON attrelid = relid AND NOT attisdropped
      ), fact AS (
        SELECT * FROM own
        UNION ALL
        SELECT relid, classid, objid, subid, 'PLAIN', note.aspect, note.value, NULL FROM own, LATERAL (
          SELECT 'the comment', description FROM pg_description
          WHERE (objoid, classoid, objsubid) = (objid, classid, subid)
          UNION ALL SELECT 'the security label for ' || provider, label FROM pg_seclabel
          WHERE (objoid, classoid, objsubid) = (objid, classid, subid)) note(aspect, value)
        WHERE own.aspect = ''
        UNION ALL
        SELECT relid, 'pg_class'::regclass, objid, subid, 'PRIVILEGES',
          CASE grantee WHEN 0 THEN 'PUBLIC' WHEN owner THEN 'the owner' ELSE grantee::regrole::text END,
          string_agg(DISTINCT p, ',' ORDER BY p), NULL
        FROM acl, aclexplode(nullif(items, '{}')), unnest(ARRAY[privilege_type,
          CASE WHEN is_grantable THEN 'the grant option for ' || privilege_type END]) p
        GROUP BY relid, objid, subid, owner, grantee
      )
      SELECT kind, schema, name, CASE subid WHEN 0 THEN o.type ELSE 'column' END || ' ' || o.identity AS object,
        aspect, value, replay
      FROM fact JOIN (SELECT relid, schema, name FROM rel) r USING (relid),
        LATERAL (SELECT type, identity FROM pg_identify_object(classid, objid, subid)) o
      UNION ALL
      SELECT 'ACCESS', schema, name, 'row security on ' || label, '', NULL, NULL
      FROM rel JOIN pg_class c ON c.oid = relid AND relrowsecurity
      """;

  /** Describes a row of pg_sequence. */
  static final String SEQUENCE =
      """
      format('AS %s START %s INCREMENT %s MINVALUE %s MAXVALUE %s CACHE %s%s', seqtypid::regtype,
        seqstart, seqincrement, seqmin, seqmax, seqcache, CASE WHEN seqcycle THEN ' CYCLE' END)\
      """;

  private static final String STATES =
      "WHEN 'O' THEN 'ENABLE' WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA'"
          + " ELSE 'ENABLE ALWAYS'";

  private final String sql;

  /** The query needs an empty search path, and PostgreSQL 10. */
  public DefinitionQuery(Toc toc, List<ObjectName> names, int serverVersion) {
    boolean filters = serverVersion >= FIRST_WITH_ROW_FILTERS;
    boolean onlyRelations = names.stream().allMatch(name -> name.type() == ObjectClass.RELATION);
    sql =
        SQL.replace("{states}", STATES)
                .replace("{sequence}", SEQUENCE)
                .replace("{published columns}", filters ? "prattrs" : "NULL")
                .replace("{row filter}", filters ? "prqual" : "NULL")
                .replace("{relations}", Snippets.values(toc, names, ObjectClass.RELATION))
            + (onlyRelations ? "" : "UNION ALL (" + SchemaContents.definitions(toc, names) + ")\n");
  }

  /** Gives the rows that {@link #parse} takes. */
  public String rows() {
    return sql + "ORDER BY object, aspect";
  }

  /** Gives one value, which changes whenever the rows do. */
  public String fingerprint() {
    return Snippets.fingerprint(sql);
  }

  public static Definition parse(List<String> row) {
    return new Definition(
        Definition.Kind.valueOf(row.get(0)),
        ObjectClass.RELATION.named(row.get(1), row.get(2)),
        row.get(3),
        row.get(4),
        row.get(5),
        row.get(6));
  }
}
