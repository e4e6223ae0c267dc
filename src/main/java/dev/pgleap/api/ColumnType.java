package dev.pgleap.api;

import java.io.Serializable;

/**
 * What a column's values are, with domains resolved to their base types.
 *
 * @param kind of the values, or of an array's elements
 * @param precision the most digits that a {@link Kind#DECIMAL} has; 0 if it has no limit
 * @param scale how many of them are behind the point, from 0 to the precision
 * @param array whether each value is an array
 */
public record ColumnType(Kind kind, int precision, int scale, boolean array)
    implements Serializable {
  /** PostgreSQL's text form, which any value has. */
  public static final ColumnType TEXT = new ColumnType(Kind.TEXT, 0, 0, false);

  private static final int MAX_FIXED_PRECISION = 38;

  /** The kinds of value, each with the class that {@link RowReader#value(int)} gives it as. */
  public enum Kind {
    /** {@link Boolean}. */
    BOOLEAN,
    /** {@link Short}. */
    SMALLINT,
    /** {@link Integer}. */
    INTEGER,
    /** {@link Long}, for {@code bigint} and {@code oid}. */
    BIGINT,
    /** {@link Float}. */
    REAL,
    /** {@link Double}. */
    DOUBLE,
    /** {@link java.math.BigDecimal}, or a {@link Double} for NaN and the infinities. */
    DECIMAL,
    /** {@link java.time.LocalDate}, whose MIN and MAX are the infinities. */
    DATE,
    /** {@link java.time.LocalTime}, whose MAX is 24:00:00. */
    TIME,
    /** {@link java.time.LocalDateTime}, whose MIN and MAX are the infinities. */
    TIMESTAMP,
    /** {@link java.time.Instant}, whose MIN and MAX are the infinities. */
    TIMESTAMPTZ,
    /** {@link java.util.UUID}. */
    UUID,
    /** {@code byte[]}. */
    BINARY,
    /** {@link String}, for {@code json} and {@code jsonb}. */
    JSON,
    /** {@link String}. */
    ENUM,
    /** {@link String}, for all other types. */
    TEXT
  }

  /** {@return whether this is a decimal of at most 38 digits, as Parquet's readers take them} */
  public boolean isFixedDecimal() {
    return kind == Kind.DECIMAL && precision > 0 && precision <= MAX_FIXED_PRECISION;
  }
}
