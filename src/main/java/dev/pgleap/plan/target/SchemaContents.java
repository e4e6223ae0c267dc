package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.Toc;
import java.util.List;

/** The SQL that finds what some live schemas hold, for {@code --clean}. */
final class SchemaContents {
  /**
   * "member" leaves out extensions, their members and the parts of other objects. "content" is what
   * goes beside the tables and views; a sequence that another schema's table draws on stays.
   */
  private static final String CONTENTS =
      """
      space AS (
        SELECT oid, nspname::text AS schema FROM pg_namespace
        WHERE ('', nspname::text) IN (VALUES %s)
      ), inside AS (
        SELECT schema, classid, objid FROM space
        JOIN pg_depend ON refclassid = 'pg_namespace'::regclass AND refobjid = space.oid
        WHERE classid NOT IN ('pg_extension'::regclass, 'pg_statistic_ext'::regclass)
      ), member AS (
        SELECT * FROM (
          TABLE inside
          UNION
          SELECT i.schema, d.classid, d.objid FROM inside i
          LEFT JOIN pg_class c ON c.tableoid = i.classid AND c.oid = i.objid
          JOIN pg_depend d ON d.refobjid = coalesce(c.reltype, i.objid)
            AND d.refclassid = CASE WHEN c.oid IS NULL THEN i.classid ELSE 'pg_type'::regclass END
          WHERE d.classid = 'pg_cast'::regclass) m
        WHERE NOT EXISTS (
          SELECT FROM pg_depend d WHERE d.classid = m.classid AND d.objid = m.objid
            AND d.objsubid = 0 AND (d.deptype IN ('e', 'i')
              OR d.deptype = 'a' AND d.refclassid = 'pg_class'::regclass AND d.refobjsubid > 0))
      ), content AS (
        SELECT * FROM member m WHERE classid <> 'pg_class'::regclass OR EXISTS (
          SELECT FROM pg_sequence WHERE seqrelid = m.objid AND NOT EXISTS (
            SELECT FROM pg_depend d JOIN pg_attrdef a ON a.tableoid = d.classid AND a.oid = d.objid
            JOIN pg_class t ON t.oid = a.adrelid
            WHERE d.refclassid = m.classid AND d.refobjid = m.objid
              AND t.relnamespace NOT IN (SELECT oid FROM space)))
      )\
      """;

  /** In the columns of {@link DefinitionQuery}. A whole schema stands for all that it holds. */
  private static final String DEFINITIONS =
      """
      WITH %s, listed(schema, name, classid, objid) AS (
        SELECT schema, '', 'pg_namespace'::regclass::oid, oid FROM space
        UNION ALL SELECT schema, '', classid, objid FROM content
        UNION ALL SELECT schema, name, classid, objid FROM (%s) r(class, schema, name, classid, objid)
        WHERE (schema, name) IN (VALUES %s) AND schema NOT IN (SELECT schema FROM space)
      ), obj AS (
        TABLE listed
        UNION ALL SELECT schema, name, k.tableoid, k.oid FROM listed
        JOIN pg_constraint k ON classid = 'pg_type'::regclass AND contypid = objid AND contype = 'c'
      ), described(classid, objid, value, replay) AS (
        SELECT tableoid, oid, pg_get_functiondef(oid), pg_get_functiondef(oid) FROM pg_proc p
        WHERE (tableoid, oid) IN (SELECT classid, objid FROM obj)
          AND NOT EXISTS (SELECT FROM pg_aggregate WHERE aggfnoid = p.oid)
        UNION ALL
        SELECT 'pg_proc'::regclass::oid, aggfnoid::oid,
          concat_ws(' ', aggtransfn, aggfinalfn, aggcombinefn, aggtranstype::regtype, agginitval), NULL
        FROM pg_aggregate
        UNION ALL
        SELECT tableoid, oid, concat_ws(' ', format_type(nullif(typbasetype, 0), typtypmod),
          CASE WHEN typnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(typdefaultbin, 0),
          (SELECT 'COLLATE ' || collname FROM pg_collation WHERE oid = typcollation AND oid <> 100),
          (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
            FROM pg_enum WHERE enumtypid = t.oid),
          (SELECT string_agg(format('%%I %%s', attname, format_type(atttypid, atttypmod)), ', '
            ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped),
          (SELECT 'RANGE OF ' || rngsubtype::regtype FROM pg_range WHERE rngtypid = t.oid)), NULL
        FROM pg_type t WHERE (tableoid, oid) IN (SELECT classid, objid FROM obj)
        UNION ALL
        SELECT tableoid, oid, def,
          format('ALTER DOMAIN %%s DROP CONSTRAINT %%I; ALTER DOMAIN %%1$s ADD CONSTRAINT %%2$I %%s NOT VALID',
            contypid::regtype, conname, def)
        FROM pg_constraint, regexp_replace(pg_get_constraintdef(oid), ' NOT VALID$', '') def
        WHERE contypid <> 0
        UNION ALL
        SELECT 'pg_class'::regclass::oid, seqrelid, %s, NULL FROM pg_sequence
        UNION ALL
        SELECT tableoid, oid, concat_ws(' ', oprcode, oprrest, oprjoin), NULL FROM pg_operator
        UNION ALL
        SELECT tableoid, oid, concat(castfunc::regprocedure, ' ', castcontext), NULL FROM pg_cast
        UNION ALL
        SELECT tableoid, oid, (to_jsonb(k) - 'oid' - 'collowner' - 'collversion')::text, NULL
        FROM pg_collation k WHERE collnamespace IN (SELECT oid FROM space)
        UNION ALL
        SELECT tableoid, oid, dictinitoption, NULL FROM pg_ts_dict
        UNION ALL
        SELECT 'pg_ts_config'::regclass::oid, mapcfg, string_agg(
          maptokentype || '=' || mapdict::regdictionary, ', ' ORDER BY maptokentype, mapseqno), NULL
        FROM pg_ts_config_map GROUP BY mapcfg
      ), owned(classid, objid, owner, items) AS (
        SELECT tableoid, oid, nspowner, coalesce(nspacl, acldefault('n', nspowner)) FROM pg_namespace
        UNION ALL SELECT tableoid, oid, proowner, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc
        UNION ALL SELECT tableoid, oid, typowner, coalesce(typacl, acldefault('T', typowner)) FROM pg_type
        UNION ALL SELECT tableoid, oid, relowner, coalesce(relacl, acldefault('s', relowner)) FROM pg_class
        UNION ALL SELECT tableoid, oid, defaclrole, defaclacl FROM pg_default_acl
        UNION ALL SELECT tableoid, oid, oprowner, NULL FROM pg_operator
        UNION ALL SELECT tableoid, oid, collowner, NULL FROM pg_collation
        UNION ALL SELECT tableoid, oid, dictowner, NULL FROM pg_ts_dict
        UNION ALL SELECT tableoid, oid, cfgowner, NULL FROM pg_ts_config
      )
      SELECT f.kind, obj.schema, obj.name, o.type || ' ' || o.identity, f.aspect, f.value, f.replay
      FROM obj LEFT JOIN described d USING (classid, objid) LEFT JOIN owned USING (classid, objid),
        pg_identify_object(classid, objid, 0) o, LATERAL (
        SELECT CASE WHEN o.type IN ('default acl', 'publication namespace') THEN 'ACCESS' ELSE 'PLAIN' END,
          '', d.value, d.replay
        UNION ALL SELECT 'OWNER', 'the owner', owner::regrole::text, NULL
        UNION ALL SELECT 'PLAIN', 'the comment', description, NULL FROM pg_description
        WHERE (objoid, classoid) = (objid, classid)
        UNION ALL SELECT 'PLAIN', 'the security label for ' || provider, label, NULL FROM pg_seclabel
        WHERE (objoid, classoid) = (objid, classid)
        UNION ALL SELECT 'PRIVILEGES',
          CASE grantee WHEN 0 THEN 'PUBLIC' WHEN owner THEN 'the owner' ELSE grantee::regrole::text END,
          string_agg(DISTINCT p, ',' ORDER BY p), NULL
        FROM aclexplode(nullif(items, '{}')), unnest(ARRAY[privilege_type,
          CASE WHEN is_grantable THEN 'the grant option for ' || privilege_type END]) p
        GROUP BY grantee) f(kind, aspect, value, replay)
      """;

  private SchemaContents() {}

  /** Common table expressions, for the schemas among these names. */
  static String of(Toc toc, List<ObjectName> names) {
    return CONTENTS.formatted(Snippets.values(toc, names, ObjectClass.SCHEMA));
  }

  /** Describes the schemas and the routines among these names. */
  static String definitions(Toc toc, List<ObjectName> names) {
    return DEFINITIONS.formatted(
        of(toc, names),
        ObjectLookup.addresses(ObjectClass.ROUTINE),
        Snippets.values(toc, names, ObjectClass.ROUTINE),
        DefinitionQuery.SEQUENCE);
  }
}
