package dev.pgleap.compare;

import java.util.ArrayList;
import java.util.List;

/**
 * The SQL that lists what pg_dump would dump. Each row is an entry: its type, schema and tag, an
 * outline of its definition, its OID, and the OIDs of the relations and domains that it depends on.
 */
final class LiveQuery {
  private final int release;
  private final List<String> selects = new ArrayList<>();

  private LiveQuery(int serverVersion) {
    release = serverVersion / 1_00_00;
  }

  static String objects(int serverVersion) {
    LiveQuery query = new LiveQuery(serverVersion);
    query.addRelations();
    query.addPartsOfTables();
    query.addOthers();
    return String.join(";\n", query.selects);
  }

  /**
   * The relations whose data is dumped: each one's kind, schema, name and COPY statement, and for
   * one of an extension the condition on its rows.
   */
  static String data(int serverVersion) {
    LiveQuery query = new LiveQuery(serverVersion);
    return """
        SELECT o.relkind, n.nspname, o.relname,
          format('COPY %%s (%%s) FROM stdin;', o.oid::regclass, %s), config.condition
        FROM pg_class o JOIN pg_namespace n ON n.oid = o.relnamespace
        LEFT JOIN (SELECT unnest(extconfig) AS oid, unnest(extcondition) AS condition
                   FROM pg_extension) config ON config.oid = o.oid
        WHERE o.relkind IN ('r', 'f', 'S') AND (config.oid IS NOT NULL OR %s AND %s)
        ORDER BY o.relpages DESC
        """
        .formatted(
            columns("quote_ident(attname)", query.since(12, "attgenerated = ''", "true")),
            isUsers("n.nspname"),
            lacksDependency("o", "'e'"));
  }

  private void addRelations() {
    String column =
        "format('%I %s', attname, format_type(atttypid, atttypmod)) || "
            + since(
                12, "CASE attgenerated WHEN '' THEN '' ELSE ' GENERATED ALWAYS AS ()' END", "''");
    String types = "unnest(ARRAY[t.oid, t.typelem]) FROM pg_type t";
    add(
        "CASE relkind WHEN 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END",
        inSchema("pg_class", "rel"),
        """
        format('CREATE TABLE %%s (%%s)%%s;', o.oid::regclass, %s,
               CASE relkind WHEN 'p' THEN E'\\nPARTITION BY ' END)"""
            .formatted(columns(column, "true")),
        "SELECT DISTINCT " + types + " JOIN pg_attribute ON atttypid = t.oid AND attrelid = o.oid",
        "relkind IN ('r', 'p', 'f')");
    add(
        "CASE typtype WHEN 'd' THEN 'DOMAIN' ELSE 'TYPE' END",
        inSchema("pg_type", "typ"),
        "format('CREATE DOMAIN %s AS %s;', o.oid::regtype, format_type(typbasetype, typtypmod))",
        "SELECT " + types + " WHERE t.oid = o.typbasetype",
        "true");
    add("'VIEW'", inSchema("pg_class", "rel"), "relkind = 'v'");
    add("'MATERIALIZED VIEW'", inSchema("pg_class", "rel"), "relkind = 'm'");
    add(
        "'SEQUENCE'",
        inSchema("pg_class", "rel"),
        "''",
        """
        SELECT refobjid FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid
          AND refclassid = o.tableoid AND deptype IN ('a', 'i')""",
        "relkind = 'S'");
    if (release >= 10) {
      add(
          "'TABLE ATTACH'",
          inSchema("pg_class", "rel").join("pg_inherits ON inhrelid = o.oid"),
          "format('ALTER TABLE ONLY %s ATTACH PARTITION %s;', inhparent::regclass, o.oid::regclass)",
          "SELECT o.oid",
          "relispartition AND relkind IN ('r', 'p', 'f')");
    }
  }

  private void addPartsOfTables() {
    addPart(
        "'INDEX'",
        new Source(
            "pg_class o JOIN pg_index ON indexrelid = o.oid JOIN pg_class t ON t.oid = indrelid"
                + " JOIN pg_namespace n ON n.oid = t.relnamespace",
            "n.nspname",
            "o.relname"),
        "''",
        "indisready AND (indisvalid OR t.relkind = 'p')");
    addPart(
        "CASE contype WHEN 'f' THEN 'FK CONSTRAINT' WHEN 'c' THEN 'CHECK CONSTRAINT'"
            + " ELSE 'CONSTRAINT' END",
        onTable("pg_constraint", "conrelid", "t.relname || ' ' || conname"),
        "CASE WHEN contype IN ('p', 'u') THEN pg_get_constraintdef(o.oid) ELSE '' END",
        "(contype IN ('p', 'u', 'x') OR contype = 'f' AND %s OR contype = 'c' AND conislocal)"
            .formatted(since(11, "conparentid = 0", "true")));
    addPart(
        "'TRIGGER'",
        onTable("pg_trigger", "tgrelid", "t.relname || ' ' || tgname"),
        "''",
        "NOT tgisinternal AND " + since(13, "tgparentid = 0", "true"));
    addPart(
        "'RULE'",
        onTable("pg_rewrite", "ev_class", "t.relname || ' ' || rulename"),
        "''",
        "rulename <> '_RETURN'");
    addPart(
        "'POLICY'", onTable("pg_policy", "polrelid", "t.relname || ' ' || polname"), "''", "true");
    addPart("'ROW SECURITY'", onTable("pg_class", "oid", "t.relname"), "''", "o.relrowsecurity");
    if (release >= 10) {
      addPart(
          "'PUBLICATION TABLE'",
          onTable("pg_publication_rel", "prrelid", "pubname || ' ' || t.relname")
              .join("pg_publication p ON p.oid = prpubid"),
          "''",
          "true");
      add("'STATISTICS'", inSchema("pg_statistic_ext", "stx"), "''", "SELECT stxrelid", "true");
    }
  }

  private void addOthers() {
    Source routines = inSchema("pg_proc", "pro");
    add(
        since(
            11,
            "CASE prokind WHEN 'a' THEN 'AGGREGATE' WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END",
            "CASE WHEN proisagg THEN 'AGGREGATE' ELSE 'FUNCTION' END"),
        new Source(
            routines.from, routines.schema, "proname || '(' || oidvectortypes(proargtypes) || ')'"),
        "true");
    add("'COLLATION'", inSchema("pg_collation", "coll"), "true");
    add("'CONVERSION'", inSchema("pg_conversion", "con"), "true");
    add("'OPERATOR'", inSchema("pg_operator", "opr"), "oprcode <> 0");
    add("'OPERATOR CLASS'", inSchema("pg_opclass", "opc"), "true");
    add("'OPERATOR FAMILY'", inSchema("pg_opfamily", "opf"), "true");
    add("'TEXT SEARCH CONFIGURATION'", inSchema("pg_ts_config", "cfg"), "true");
    add("'TEXT SEARCH DICTIONARY'", inSchema("pg_ts_dict", "dict"), "true");
    add("'TEXT SEARCH PARSER'", inSchema("pg_ts_parser", "prs"), "true");
    add("'TEXT SEARCH TEMPLATE'", inSchema("pg_ts_template", "tmpl"), "true");
    add("'SCHEMA'", global("pg_namespace", "nspname"), isUsers("nspname"));
    // What initdb makes has lower OIDs.
    String own = "o.oid >= 16384";
    add("'EXTENSION'", global("pg_extension", "extname"), own);
    add("'PROCEDURAL LANGUAGE'", global("pg_language", "lanname"), own);
    add("'ACCESS METHOD'", global("pg_am", "amname"), own);
    add("'FOREIGN DATA WRAPPER'", global("pg_foreign_data_wrapper", "fdwname"), own);
    add("'SERVER'", global("pg_foreign_server", "srvname"), own);
    add("'EVENT TRIGGER'", global("pg_event_trigger", "evtname"), own);
    add(
        "'CAST'",
        global("pg_cast", "format('CAST (%s AS %s)', castsource::regtype, casttarget::regtype)"),
        own);
    selects.add(
        """
        SELECT 'USER MAPPING', '', format('USER MAPPING %s SERVER %s', usename, srvname), '', umid, ''
        FROM pg_user_mappings""");
    if (release >= 10) {
      add("'PUBLICATION'", global("pg_publication", "pubname"), own);
    }
    if (release >= 15) {
      add(
          "'PUBLICATION TABLES IN SCHEMA'",
          new Source("pg_publication_namespace o", "n.nspname", "pubname || ' ' || n.nspname")
              .join("pg_namespace n ON n.oid = pnnspid")
              .join("pg_publication p ON p.oid = pnpubid"),
          "true");
    }
  }

  /** Where objects of one kind are found; each is the row {@code o}. */
  private record Source(String from, String schema, String tag) {
    Source join(String table) {
      return new Source(from + " JOIN " + table, schema, tag);
    }
  }

  private static Source global(String catalog, String tag) {
    return new Source(catalog + " o", "''", tag);
  }

  private static Source inSchema(String catalog, String prefix) {
    return new Source(catalog + " o", "n.nspname", "o." + prefix + "name")
        .join("pg_namespace n ON n.oid = o." + prefix + "namespace");
  }

  private static Source onTable(String catalog, String tableColumn, String tag) {
    return new Source(catalog + " o", "n.nspname", tag)
        .join("pg_class t ON t.oid = o." + tableColumn)
        .join("pg_namespace n ON n.oid = t.relnamespace");
  }

  private void add(String type, Source source, String filter) {
    add(type, source, "''", "SELECT 0", filter);
  }

  private void addPart(String type, Source source, String outline, String filter) {
    String outsideExtensions = lacksDependency("t", "'e'");
    add(type, source, outline, "SELECT t.oid", filter + " AND " + outsideExtensions);
  }

  /** Leaves out members of extensions, and what another object makes for itself. */
  private void add(String type, Source source, String outline, String needs, String filter) {
    // These have entries of their own, though an identity or a parent's key may have made them.
    boolean ownEntry = type.equals("'SEQUENCE'") || type.contains("CONSTRAINT");
    selects.add(
        """
        SELECT %s, %s, %s, %s, o.oid, array_to_string(ARRAY(%s), ' ') FROM %s
        WHERE %s AND %s AND %s"""
            .formatted(
                type,
                source.schema,
                source.tag,
                outline,
                needs,
                source.from,
                filter,
                isUsers(source.schema),
                lacksDependency("o", ownEntry ? "'e'" : "'e', 'i'")));
  }

  private String since(int first, String sql, String before) {
    return release >= first ? sql : before;
  }

  private static String columns(String text, String filter) {
    return """
        (SELECT string_agg(%s, ', ' ORDER BY attnum) FROM pg_attribute
         WHERE attrelid = o.oid AND attnum > 0 AND NOT attisdropped AND %s)"""
        .formatted(text, filter);
  }

  private static String isUsers(String schema) {
    return schema + "::text !~ '^(pg_|information_schema$)'";
  }

  private static String lacksDependency(String row, String types) {
    return """
        NOT EXISTS (SELECT FROM pg_depend WHERE classid = %s.tableoid AND objid = %1$s.oid
                    AND objsubid = 0 AND deptype IN (%s))"""
        .formatted(row, types);
  }
}
