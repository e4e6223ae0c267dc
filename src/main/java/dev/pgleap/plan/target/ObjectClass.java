package dev.pgleap.plan.target;

import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A set of names in a server's catalog, with the SQL that finds them. */
public enum ObjectClass {
  ROLE(global("pg_roles", "rolname")),
  DATABASE(global("pg_database", "datname")),
  TABLESPACE(global("pg_tablespace", "spcname")),
  SCHEMA(global("pg_namespace", "nspname")),
  EXTENSION(global("pg_extension", "extname")),
  AVAILABLE_EXTENSION(global("pg_available_extensions", "name")),
  LANGUAGE(global("pg_language", "lanname")),
  ACCESS_METHOD(global("pg_am", "amname")),
  WRAPPER(global("pg_foreign_data_wrapper", "fdwname")),
  SERVER(global("pg_foreign_server", "srvname")),
  EVENT_TRIGGER(global("pg_event_trigger", "evtname")),
  LARGE_OBJECT(global("pg_largeobject_metadata", "oid")),
  PUBLICATION(global("pg_publication", "pubname").since(10)),
  /** Has a member if any default privileges are set. */
  DEFAULT_PRIVILEGES(global("pg_default_acl", "defaclobjtype")),
  RELATION(inSchema("pg_class", "rel")),
  /** The sequences that go with a table. */
  OWNED_SEQUENCE(
      inSchema("pg_class", "rel")
          .where(
              "o.relkind = 'S' AND EXISTS (SELECT 1 FROM pg_catalog.pg_depend d"
                  + " WHERE d.classid = o.tableoid AND d.objid = o.oid"
                  + " AND d.refclassid = o.tableoid AND d.deptype IN ('a', 'i'))")),
  /** Without shells, arrays and the row types of relations. */
  TYPE(
      inSchema("pg_type", "typ")
          .where(
              "o.typisdefined AND NOT (o.typelem <> 0 AND o.typlen = -1) AND NOT EXISTS (SELECT 1"
                  + " FROM pg_catalog.pg_class c WHERE c.oid = o.typrelid AND c.relkind <> 'c')")),
  ROUTINE(
      inSchema("pg_proc", "pro")
          .named(
              "pg_catalog.regexp_replace(o.proname || '(' ||"
                  + " pg_catalog.oidvectortypes(o.proargtypes) || ')', '"
                  + ObjectClass.QUALIFIERS
                  + "', '', 'g')")),
  COLLATION(inSchema("pg_collation", "coll")),
  CONVERSION(inSchema("pg_conversion", "con")),
  OPERATOR(inSchema("pg_operator", "opr")),
  OPERATOR_CLASS(inSchema("pg_opclass", "opc")),
  OPERATOR_FAMILY(inSchema("pg_opfamily", "opf")),
  SEARCH_CONFIGURATION(inSchema("pg_ts_config", "cfg")),
  SEARCH_DICTIONARY(inSchema("pg_ts_dict", "dict")),
  SEARCH_PARSER(inSchema("pg_ts_parser", "prs")),
  SEARCH_TEMPLATE(inSchema("pg_ts_template", "tmpl")),
  STATISTICS(inSchema("pg_statistic_ext", "stx").since(10)),
  CONSTRAINT(onTable("pg_constraint", "conrelid", "o.conname")),
  TRIGGER(onTable("pg_trigger", "tgrelid", "o.tgname").where("NOT o.tgisinternal")),
  RULE(onTable("pg_rewrite", "ev_class", "o.rulename")),
  POLICY(onTable("pg_policy", "polrelid", "o.polname")),
  ROW_SECURITY(inSchema("pg_class", "rel").where("o.relrowsecurity")),
  PUBLISHED_TABLE(
      onTable("pg_publication_rel", "prrelid", "(" + ObjectClass.PUBLICATION_NAME + "o.prpubid)")
          .since(10)),
  ALL_TABLES_PUBLICATION(global("pg_publication", "pubname").where("o.puballtables").since(10)),
  /** A publication's name, in each schema that it publishes. */
  SCHEMA_PUBLICATION(
      new Source(
              "pg_publication_namespace o JOIN pg_catalog.pg_namespace n ON n.oid = o.pnnspid",
              "n.nspname",
              "(" + ObjectClass.PUBLICATION_NAME + "o.pnpubid)")
          .since(15));

  /** How a signature qualifies and quotes its types depends on the release and its options. */
  private static final String QUALIFIERS = "\"[^\"]*\"[.]|[^ ,.(\"]+[.]|[\"*]";

  private static final String PUBLICATION_NAME =
      "SELECT p.pubname FROM pg_catalog.pg_publication p WHERE p.oid = ";

  @SuppressWarnings("ImmutableEnumChecker") // A record of strings.
  private final Source source;

  /** The catalog row is {@code o}. */
  private record Source(String from, String schema, String name, String filter, int release) {
    Source(String from, String schema, String name) {
      this(from, schema, name, "true", 0);
    }

    Source named(String expression) {
      return new Source(from, schema, expression, filter, release);
    }

    Source where(String condition) {
      return new Source(from, schema, name, condition, release);
    }

    Source since(int first) {
      return new Source(from, schema, name, filter, first);
    }
  }

  ObjectClass(Source source) {
    this.source = source;
  }

  public ObjectName named(@Nullable String schema, String name) {
    return new ObjectName(
        this,
        Objects.requireNonNullElse(schema, ""),
        this == ROUTINE ? name.replaceAll(QUALIFIERS, "") : name);
  }

  public ObjectName named(String name) {
    return named(null, name);
  }

  /** Whether a server of that {@code server_version_num} has the catalog. */
  public boolean existsIn(int serverVersion) {
    return serverVersion >= source.release() * 1_00_00;
  }

  /** Lists this class, the schema and the name of each object that is not the system's. */
  public String query() {
    return "SELECT '%s'::text, %s::text, (%s)::text %s AND %2$s NOT IN %s"
        .formatted(
            name(),
            source.schema(),
            source.name(),
            rows(),
            "('pg_catalog', 'pg_toast', 'information_schema')");
  }

  /** The FROM and WHERE clauses that find one object. */
  public String locate(Toc toc, ObjectName object) {
    return "%s AND %s = %s AND %s = %s"
        .formatted(
            rows(),
            source.schema(),
            Snippets.literal(toc, object.schema()),
            source.name(),
            Snippets.literal(toc, object.name()));
  }

  /** The class of what an entry creates; null if it has none, or none that is worth a lookup. */
  public static @Nullable ObjectClass of(TocEntry entry) {
    return switch (entry.kind()) {
      case DATABASE -> DATABASE;
      case SCHEMA -> SCHEMA;
      case EXTENSION -> EXTENSION;
      case PROCEDURAL_LANGUAGE -> LANGUAGE;
      case ACCESS_METHOD -> ACCESS_METHOD;
      case FOREIGN_DATA_WRAPPER -> WRAPPER;
      case SERVER -> SERVER;
      case EVENT_TRIGGER -> EVENT_TRIGGER;
      case BLOB, BLOB_METADATA -> LARGE_OBJECT;
      case PUBLICATION -> PUBLICATION;
      case TABLE, FOREIGN_TABLE, VIEW, MATERIALIZED_VIEW, SEQUENCE, INDEX -> RELATION;
      case TYPE, SHELL_TYPE, DOMAIN -> TYPE;
      case FUNCTION, PROCEDURE, AGGREGATE -> ROUTINE;
      case COLLATION -> COLLATION;
      case CONVERSION -> CONVERSION;
      case OPERATOR -> OPERATOR;
      case OPERATOR_CLASS -> OPERATOR_CLASS;
      case OPERATOR_FAMILY -> OPERATOR_FAMILY;
      case TEXT_SEARCH_CONFIGURATION -> SEARCH_CONFIGURATION;
      case TEXT_SEARCH_DICTIONARY -> SEARCH_DICTIONARY;
      case STATISTICS -> STATISTICS;
      case CONSTRAINT, CHECK_CONSTRAINT, FK_CONSTRAINT -> CONSTRAINT;
      case TRIGGER -> TRIGGER;
      case RULE -> RULE;
      case POLICY -> POLICY;
      case ROW_SECURITY -> ROW_SECURITY;
      case PUBLICATION_TABLE -> PUBLISHED_TABLE;
      default ->
          switch (entry.description()) {
            case "TEXT SEARCH PARSER" -> SEARCH_PARSER;
            case "TEXT SEARCH TEMPLATE" -> SEARCH_TEMPLATE;
            default -> null;
          };
    };
  }

  private String rows() {
    return "FROM pg_catalog." + source.from() + " WHERE " + source.filter();
  }

  private static Source global(String catalog, String column) {
    return new Source(catalog + " o", "''", "o." + column);
  }

  private static Source inSchema(String catalog, String prefix) {
    return new Source(
        "%s o JOIN pg_catalog.pg_namespace n ON n.oid = o.%snamespace".formatted(catalog, prefix),
        "n.nspname",
        "o." + prefix + "name");
  }

  private static Source onTable(String catalog, String tableColumn, String name) {
    return new Source(
        "%s o JOIN pg_catalog.pg_class t ON t.oid = o.%s".formatted(catalog, tableColumn)
            + " JOIN pg_catalog.pg_namespace n ON n.oid = t.relnamespace",
        "n.nspname",
        "t.relname || ' ' || " + name);
  }
}
