package dev.pgleap.catalog;

import dev.pgleap.toc.TocEntry;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A set of names, within which an object of an archive or of a database is unique. */
public enum ObjectClass {
  ROLE,
  DATABASE,
  TABLESPACE,
  SCHEMA,
  EXTENSION,
  AVAILABLE_EXTENSION,
  LANGUAGE,
  ACCESS_METHOD,
  WRAPPER,
  SERVER,
  EVENT_TRIGGER,
  LARGE_OBJECT,
  PUBLICATION,
  /** Has a member if any default privileges are set. */
  DEFAULT_PRIVILEGES,
  RELATION,
  /** The sequences that go with a table. */
  OWNED_SEQUENCE,
  /** Without shells, arrays and the row types of relations. */
  TYPE,
  ROUTINE,
  COLLATION,
  CONVERSION,
  OPERATOR,
  OPERATOR_CLASS,
  OPERATOR_FAMILY,
  SEARCH_CONFIGURATION,
  SEARCH_DICTIONARY,
  SEARCH_PARSER,
  SEARCH_TEMPLATE,
  STATISTICS,
  CONSTRAINT,
  TRIGGER,
  RULE,
  POLICY,
  ROW_SECURITY,
  PUBLISHED_TABLE,
  ALL_TABLES_PUBLICATION,
  /** A publication's name, in each schema that it publishes. */
  SCHEMA_PUBLICATION;

  /** How a signature qualifies and quotes its types depends on the release and its options. */
  public static final String QUALIFIERS = "\"[^\"]*\"[.]|[^ ,.(\"]+[.]|[\"*]";

  public ObjectName named(@Nullable String schema, String name) {
    return new ObjectName(
        this,
        Objects.requireNonNullElse(schema, ""),
        this == ROUTINE ? name.replaceAll(QUALIFIERS, "") : name);
  }

  public ObjectName named(String name) {
    return named(null, name);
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
}
