package dev.pgleap.rows.value;

/** The scalar types whose text has a parser. */
public enum ValueType {
  BOOLEAN,
  SMALLINT,
  INTEGER,
  BIGINT,
  OID,
  REAL,
  DOUBLE,
  NUMERIC,
  DATE,
  TIME,
  TIMETZ,
  TIMESTAMP,
  TIMESTAMPTZ,
  INTERVAL,
  UUID,
  BYTEA,
  /** Any type whose binary form is its text: the text types, {@code json} and enums. */
  TEXT,
  NAME,
  JSONB
}
