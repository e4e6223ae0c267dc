package dev.pgleap.toc;

import java.util.HashMap;
import java.util.Map;

/** The entry types that some rule tells apart. Any other is {@link #OTHER} and passes through. */
public enum EntryKind {
  ACCESS_METHOD,
  ACL,
  ACL_LANGUAGE,
  AGGREGATE,
  BLOB,
  BLOB_COMMENTS,
  BLOB_METADATA,
  BLOBS,
  CAST,
  CHECK_CONSTRAINT,
  COLLATION,
  COMMENT,
  CONSTRAINT,
  CONVERSION,
  DATABASE,
  DATABASE_PROPERTIES,
  DEFAULT,
  DEFAULT_ACL,
  DOMAIN,
  ENCODING,
  EVENT_TRIGGER,
  EXTENDED_STATISTICS_DATA,
  EXTENSION,
  FK_CONSTRAINT,
  FOREIGN_DATA_WRAPPER,
  FOREIGN_TABLE,
  FUNCTION,
  INDEX,
  INDEX_ATTACH,
  MATERIALIZED_VIEW,
  MATERIALIZED_VIEW_DATA,
  OPERATOR,
  OPERATOR_CLASS,
  OPERATOR_FAMILY,
  POLICY,
  PROCEDURAL_LANGUAGE,
  PROCEDURE,
  PUBLICATION,
  PUBLICATION_TABLE,
  PUBLICATION_TABLES_IN_SCHEMA,
  ROLE,
  ROLE_MEMBERSHIP,
  ROW_SECURITY,
  RULE,
  SCHEMA,
  SEARCHPATH,
  SECURITY_LABEL,
  SEQUENCE,
  SEQUENCE_OWNED_BY,
  SEQUENCE_SET,
  SERVER,
  SHELL_TYPE,
  /** One that someone added to a plain dump. */
  STATEMENT,
  STATISTICS,
  STATISTICS_DATA,
  STDSTRINGS,
  SUBSCRIPTION,
  SUBSCRIPTION_TABLE,
  TABLE,
  TABLE_ATTACH,
  TABLE_DATA,
  TABLESPACE,
  TEXT_SEARCH_CONFIGURATION,
  TEXT_SEARCH_DICTIONARY,
  TRIGGER,
  /** Turns a table's triggers off or on around its rows, in a plain dump. */
  TRIGGER_SWITCH,
  TYPE,
  USER_MAPPING,
  VIEW,
  OTHER;

  private static final Map<String, EntryKind> BY_DESCRIPTION = new HashMap<>();

  static {
    for (EntryKind kind : values()) {
      BY_DESCRIPTION.put(kind.name().replace('_', ' '), kind);
    }
  }

  public boolean isOfRoles() {
    return this == ROLE || this == ROLE_MEMBERSHIP;
  }

  /** The kind that an archive spells as, say, {@code TABLE DATA}. */
  public static EntryKind of(String description) {
    return BY_DESCRIPTION.getOrDefault(description, OTHER);
  }
}
