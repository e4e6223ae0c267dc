package dev.pgleap.plan.target;

import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.toc.Toc;

/** The SQL that finds one class of objects in a server's catalog, whose row is {@code o}. */
public record ObjectLookup(String from, String schema, String name, String filter, int release) {
  private static final String PUBLICATION_NAME =
      "SELECT p.pubname FROM pg_catalog.pg_publication p WHERE p.oid = ";

  private ObjectLookup(String from, String schema, String name) {
    this(from, schema, name, "true", 0);
  }

  /** Whether a server of that {@code server_version_num} has the catalog. */
  public static boolean isPossible(ObjectClass type, int serverVersion) {
    return serverVersion >= of(type).release * 1_00_00;
  }

  /** Lists the class, the schema and the name of each object that is not the system's. */
  public static String all(ObjectClass type) {
    ObjectLookup lookup = of(type);
    return "SELECT '%s'::text, %s::text, (%s)::text %s AND %2$s NOT IN %s"
        .formatted(
            type,
            lookup.schema,
            lookup.name,
            lookup.rows(),
            "('pg_catalog', 'pg_toast', 'information_schema')");
  }

  /** Lists the class, the schema and the name of each object, then its address in pg_depend. */
  static String addresses(ObjectClass type) {
    ObjectLookup lookup = of(type);
    return "SELECT '%s'::text, %s::text, (%s)::text, o.tableoid, o.oid %s"
        .formatted(type, lookup.schema, lookup.name, lookup.rows());
  }

  /** The FROM and WHERE clauses that find one object. */
  public static String locate(Toc toc, ObjectName object) {
    ObjectLookup lookup = of(object.type());
    return "%s AND %s = %s AND %s = %s"
        .formatted(
            lookup.rows(),
            lookup.schema,
            Snippets.literal(toc, object.schema()),
            lookup.name,
            Snippets.literal(toc, object.name()));
  }

  /** A condition that holds where the object exists. */
  public static String exists(Toc toc, ObjectName object) {
    return "EXISTS (SELECT 1 " + locate(toc, object) + ")";
  }

  private static ObjectLookup of(ObjectClass type) {
    return switch (type) {
      case ROLE -> global("pg_roles", "rolname");
      case DATABASE -> global("pg_database", "datname");
      case TABLESPACE -> global("pg_tablespace", "spcname");
      case SCHEMA -> global("pg_namespace", "nspname");
      case EXTENSION -> global("pg_extension", "extname");
      case AVAILABLE_EXTENSION -> global("pg_available_extensions", "name");
      case LANGUAGE -> global("pg_language", "lanname");
      case ACCESS_METHOD -> global("pg_am", "amname");
      case WRAPPER -> global("pg_foreign_data_wrapper", "fdwname");
      case SERVER -> global("pg_foreign_server", "srvname");
      case EVENT_TRIGGER -> global("pg_event_trigger", "evtname");
      case LARGE_OBJECT -> global("pg_largeobject_metadata", "oid");
      case PUBLICATION -> global("pg_publication", "pubname").since(10);
      case DEFAULT_PRIVILEGES -> global("pg_default_acl", "defaclobjtype");
      case RELATION -> inSchema("pg_class", "rel");
      case OWNED_SEQUENCE ->
          inSchema("pg_class", "rel")
              .where(
                  "o.relkind = 'S' AND EXISTS (SELECT 1 FROM pg_catalog.pg_depend d"
                      + " WHERE d.classid = o.tableoid AND d.objid = o.oid"
                      + " AND d.refclassid = o.tableoid AND d.deptype IN ('a', 'i'))");
      case TYPE ->
          inSchema("pg_type", "typ")
              .where(
                  "o.typisdefined AND NOT (o.typelem <> 0 AND o.typlen = -1) AND NOT EXISTS (SELECT 1"
                      + " FROM pg_catalog.pg_class c WHERE c.oid = o.typrelid AND c.relkind <> 'c')");
      case ROUTINE ->
          inSchema("pg_proc", "pro")
              .named(
                  "pg_catalog.regexp_replace(o.proname || '(' ||"
                      + " pg_catalog.oidvectortypes(o.proargtypes) || ')', '"
                      + ObjectClass.QUALIFIERS
                      + "', '', 'g')");
      case COLLATION -> inSchema("pg_collation", "coll");
      case CONVERSION -> inSchema("pg_conversion", "con");
      case OPERATOR -> inSchema("pg_operator", "opr");
      case OPERATOR_CLASS -> inSchema("pg_opclass", "opc");
      case OPERATOR_FAMILY -> inSchema("pg_opfamily", "opf");
      case SEARCH_CONFIGURATION -> inSchema("pg_ts_config", "cfg");
      case SEARCH_DICTIONARY -> inSchema("pg_ts_dict", "dict");
      case SEARCH_PARSER -> inSchema("pg_ts_parser", "prs");
      case SEARCH_TEMPLATE -> inSchema("pg_ts_template", "tmpl");
      case STATISTICS -> inSchema("pg_statistic_ext", "stx").since(10);
      case CONSTRAINT -> onTable("pg_constraint", "conrelid", "o.conname");
      case TRIGGER -> onTable("pg_trigger", "tgrelid", "o.tgname").where("NOT o.tgisinternal");
      case RULE -> onTable("pg_rewrite", "ev_class", "o.rulename");
      case POLICY -> onTable("pg_policy", "polrelid", "o.polname");
      case ROW_SECURITY -> inSchema("pg_class", "rel").where("o.relrowsecurity");
      case PUBLISHED_TABLE ->
          onTable("pg_publication_rel", "prrelid", "(" + PUBLICATION_NAME + "o.prpubid)").since(10);
      case ALL_TABLES_PUBLICATION ->
          global("pg_publication", "pubname").where("o.puballtables").since(10);
      case SCHEMA_PUBLICATION ->
          new ObjectLookup(
                  "pg_publication_namespace o JOIN pg_catalog.pg_namespace n ON n.oid = o.pnnspid",
                  "n.nspname",
                  "(" + PUBLICATION_NAME + "o.pnpubid)")
              .since(15);
    };
  }

  private ObjectLookup named(String expression) {
    return new ObjectLookup(from, schema, expression, filter, release);
  }

  private ObjectLookup where(String condition) {
    return new ObjectLookup(from, schema, name, condition, release);
  }

  private ObjectLookup since(int first) {
    return new ObjectLookup(from, schema, name, filter, first);
  }

  private String rows() {
    return "FROM pg_catalog." + from + " WHERE " + filter;
  }

  private static ObjectLookup global(String catalog, String column) {
    return new ObjectLookup(catalog + " o", "''", "o." + column);
  }

  private static ObjectLookup inSchema(String catalog, String prefix) {
    return new ObjectLookup(
        "%s o JOIN pg_catalog.pg_namespace n ON n.oid = o.%snamespace".formatted(catalog, prefix),
        "n.nspname",
        "o." + prefix + "name");
  }

  private static ObjectLookup onTable(String catalog, String tableColumn, String name) {
    return new ObjectLookup(
        "%s o JOIN pg_catalog.pg_class t ON t.oid = o.%s".formatted(catalog, tableColumn)
            + " JOIN pg_catalog.pg_namespace n ON n.oid = t.relnamespace",
        "n.nspname",
        "t.relname || ' ' || " + name);
  }
}
