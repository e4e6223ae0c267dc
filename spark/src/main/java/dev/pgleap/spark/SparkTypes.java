package dev.pgleap.spark;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.ColumnType.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** pgleap's types and values as Spark's. */
final class SparkTypes {
  private static final List<Kind> INTEGERS = List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT);

  private SparkTypes() {}

  /** The type to read a column as: text where Spark has none for its values. */
  static ColumnType readable(ColumnType type) {
    boolean asText =
        switch (type.kind()) {
          case TIME, UUID, JSON, ENUM -> true;
          case DECIMAL -> !type.isFixedDecimal();
          default -> false;
        };
    return asText ? new ColumnType(Kind.TEXT, 0, 0, type.array()) : type;
  }

  /** A type that holds the values of both, for a column that was altered between two dumps. */
  static ColumnType wider(ColumnType one, ColumnType other) {
    if (one.equals(other)) {
      return one;
    }
    if (one.array() != other.array()) {
      return ColumnType.TEXT;
    }
    if (INTEGERS.contains(one.kind()) && INTEGERS.contains(other.kind())) {
      return INTEGERS.indexOf(one.kind()) > INTEGERS.indexOf(other.kind()) ? one : other;
    }
    if (one.kind() == Kind.DECIMAL && other.kind() == Kind.DECIMAL) {
      int scale = Math.max(one.scale(), other.scale());
      int whole = Math.max(one.precision() - one.scale(), other.precision() - other.scale());
      return readable(new ColumnType(Kind.DECIMAL, whole + scale, scale, one.array()));
    }
    return ColumnType.TEXT;
  }

  static DataType of(ColumnType type) {
    DataType scalar =
        switch (type.kind()) {
          case BOOLEAN -> DataTypes.BooleanType;
          case SMALLINT -> DataTypes.ShortType;
          case INTEGER -> DataTypes.IntegerType;
          case BIGINT -> DataTypes.LongType;
          case REAL -> DataTypes.FloatType;
          case DOUBLE -> DataTypes.DoubleType;
          case DECIMAL -> DataTypes.createDecimalType(type.precision(), type.scale());
          case DATE -> DataTypes.DateType;
          case TIMESTAMP -> DataTypes.TimestampNTZType;
          case TIMESTAMPTZ -> DataTypes.TimestampType;
          case BINARY -> DataTypes.BinaryType;
          default -> DataTypes.StringType;
        };
    return type.array() ? DataTypes.createArrayType(scalar) : scalar;
  }

  /**
   * A value in the form that Spark's rows hold.
   *
   * @throws ArithmeticException if the type cannot hold it
   */
  static Object internal(Object value, ColumnType type) {
    if (!type.array()) {
      return scalar(value, type);
    }
    @Nullable Object[] elements = ((List<?>) value).toArray();
    for (int index = 0; index < elements.length; index++) {
      Object element = elements[index];
      if (element instanceof List) {
        throw new ArithmeticException("an array of several dimensions");
      }
      elements[index] = element == null ? null : scalar(element, type);
    }
    return new GenericArrayData(elements);
  }

  /** The infinities are those of pgleap's Parquet files: the greatest number, and its negative. */
  private static Object scalar(Object value, ColumnType type) {
    return switch (type.kind()) {
      case TEXT -> UTF8String.fromString((String) value);
      case DECIMAL -> decimal(value, type);
      case DATE -> {
        long days = ((LocalDate) value).toEpochDay();
        yield (int) Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, days));
      }
      case TIMESTAMP -> micros((LocalDateTime) value);
      case TIMESTAMPTZ -> micros((Instant) value);
      default -> value;
    };
  }

  private static Decimal decimal(Object value, ColumnType type) {
    if (!(value instanceof BigDecimal finite)) {
      throw new ArithmeticException("not a finite number");
    }
    // Without a rounding mode, this fails rather than lose a digit.
    return Decimal.apply(finite.setScale(type.scale()), type.precision(), type.scale());
  }

  private static long micros(LocalDateTime time) {
    if (time.equals(LocalDateTime.MIN) || time.equals(LocalDateTime.MAX)) {
      return Integer.signum(time.getYear()) * Long.MAX_VALUE;
    }
    return micros(time.toInstant(ZoneOffset.UTC));
  }

  private static long micros(Instant time) {
    if (time.equals(Instant.MIN) || time.equals(Instant.MAX)) {
      return Long.signum(time.getEpochSecond()) * Long.MAX_VALUE;
    }
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), 1_000_000L), time.getNano() / 1000);
  }
}
