package dev.pgleap.export;

import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MICROS;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.ColumnType.Kind;
import dev.pgleap.rows.CopyField;
import dev.pgleap.rows.value.ArrayText;
import dev.pgleap.rows.value.Bytes;
import dev.pgleap.rows.value.DateTimes;
import dev.pgleap.rows.value.Decimals;
import dev.pgleap.rows.value.Numbers;
import dev.pgleap.rows.value.ValueText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** One column's type in Parquet, and the writing of its values. */
final class ParquetColumn {
  private static final int INT_DIGITS = 9;

  /** The size of a UUID, and of a decimal that no long holds. */
  private static final int FIXED_BYTES = 16;

  private static final long UNIX_MICROS = DateTimes.UNIX_DAYS * DateTimes.MICROS_PER_DAY;

  // Definition levels: how much of the path to a list's element is there.
  private static final int NULL = 0;
  private static final int PRESENT = 1;
  private static final int NULL_ELEMENT = 2;
  private static final int ELEMENT = 3;

  private final ColumnType type;
  private final Kind kind;
  private final FieldText fields;
  private final ArrayText array;
  private final Numbers numbers = new Numbers();
  private final ByteBuffer fixed = ByteBuffer.allocate(FIXED_BYTES);

  /** The columns of a table share the two buffers. */
  ParquetColumn(ColumnType type, FieldText fields, ArrayText array) {
    this.type = type;
    this.fields = fields;
    this.array = array;
    kind = type.kind() == Kind.DECIMAL && !type.isFixedDecimal() ? Kind.TEXT : type.kind();
  }

  Type schema(String name) {
    return type.array()
        ? Types.optionalList().element(scalarSchema().named("element")).named(name)
        : scalarSchema().named(name);
  }

  private Types.PrimitiveBuilder<PrimitiveType> scalarSchema() {
    return switch (kind) {
      case BOOLEAN -> Types.optional(BOOLEAN);
      case SMALLINT -> Types.optional(INT32).as(LogicalTypeAnnotation.intType(Short.SIZE, true));
      case INTEGER -> Types.optional(INT32);
      case BIGINT -> Types.optional(INT64);
      case REAL -> Types.optional(FLOAT);
      case DOUBLE -> Types.optional(DOUBLE);
      case DECIMAL ->
          (type.precision() > Decimals.LONG_DIGITS
                  ? Types.optional(FIXED_LEN_BYTE_ARRAY).length(FIXED_BYTES)
                  : Types.optional(type.precision() > INT_DIGITS ? INT64 : INT32))
              .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
      case DATE -> Types.optional(INT32).as(LogicalTypeAnnotation.dateType());
      case TIME -> Types.optional(INT64).as(LogicalTypeAnnotation.timeType(false, MICROS));
      case TIMESTAMP, TIMESTAMPTZ ->
          Types.optional(INT64)
              .as(LogicalTypeAnnotation.timestampType(kind == Kind.TIMESTAMPTZ, MICROS));
      case UUID ->
          Types.optional(FIXED_LEN_BYTE_ARRAY)
              .length(FIXED_BYTES)
              .as(LogicalTypeAnnotation.uuidType());
      case BINARY -> Types.optional(BINARY);
      case JSON -> Types.optional(BINARY).as(LogicalTypeAnnotation.jsonType());
      case ENUM -> Types.optional(BINARY).as(LogicalTypeAnnotation.enumType());
      case TEXT -> Types.optional(BINARY).as(LogicalTypeAnnotation.stringType());
    };
  }

  /** Whether readers gain from knowing the least and the greatest value. */
  boolean isOrdered() {
    return kind != Kind.JSON && kind != Kind.BINARY;
  }

  /** Returns false if the type cannot hold the value. Then something else has been written. */
  boolean write(CopyField field, ColumnWriter out) {
    if (field.isNull()) {
      out.writeNull(0, NULL);
      return true;
    }
    ValueText text = fields.of(field);
    return type.array() ? writeList(text, out) : writeScalar(text, out, 0, PRESENT);
  }

  private boolean writeList(ValueText text, ColumnWriter out) {
    boolean fits = array.parse(text);
    if (!fits || array.count() == 0) {
      out.writeNull(0, PRESENT);
      return fits;
    }
    for (int index = 0; index < array.count(); index++) {
      ValueText element = array.element(index);
      int repeated = Math.min(index, 1);
      if (element == null) {
        out.writeNull(repeated, NULL_ELEMENT);
      } else {
        fits &= writeScalar(element, out, repeated, ELEMENT);
      }
    }
    return fits && array.dimensions() == 1 && array.lowerBound(0) == 1;
  }

  private boolean writeScalar(ValueText text, ColumnWriter out, int repeated, int defined) {
    switch (kind) {
      case BOOLEAN -> out.write(Numbers.truth(text), repeated, defined);
      case SMALLINT ->
          out.write(
              (int) Numbers.integer(text, Short.MIN_VALUE, Short.MAX_VALUE), repeated, defined);
      case INTEGER ->
          out.write(
              (int) Numbers.integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE), repeated, defined);
      case BIGINT ->
          out.write(Numbers.integer(text, Long.MIN_VALUE, Long.MAX_VALUE), repeated, defined);
      case REAL -> out.write(numbers.real(text), repeated, defined);
      case DOUBLE -> out.write(numbers.doublePrecision(text), repeated, defined);
      case DECIMAL -> writeDecimal(text, out, repeated, defined);
      case DATE -> out.write(days(text), repeated, defined);
      case TIME -> out.write(DateTimes.time(text), repeated, defined);
      case TIMESTAMP, TIMESTAMPTZ -> out.write(micros(text), repeated, defined);
      case UUID -> {
        Bytes.uuid(text, fixed.clear());
        out.write(Binary.fromReusedByteArray(fixed.array()), repeated, defined);
      }
      case BINARY ->
          out.write(bytes(text, text.position(), Bytes.byteaInPlace(text)), repeated, defined);
      case JSON, ENUM, TEXT -> {
        out.write(bytes(text, text.position(), text.remaining()), repeated, defined);
        text.skip(text.remaining());
      }
    }
    return text.isAccepted();
  }

  /** The library copies what it keeps of reused bytes, which a long value is spared. */
  private Binary bytes(ValueText text, int start, int length) {
    return type.array() || fields.reuses(text.bytes())
        ? Binary.fromReusedByteArray(text.bytes(), start, length)
        : Binary.fromConstantByteArray(text.bytes(), start, length);
  }

  private void writeDecimal(ValueText text, ColumnWriter out, int repeated, int defined) {
    if (type.precision() > Decimals.LONG_DIGITS) {
      out.write(wideDecimal(text), repeated, defined);
    } else if (type.precision() > INT_DIGITS) {
      out.write(Decimals.unscaled(text, type.precision(), type.scale()), repeated, defined);
    } else {
      out.write((int) Decimals.unscaled(text, type.precision(), type.scale()), repeated, defined);
    }
  }

  private Binary wideDecimal(ValueText text) {
    BigDecimal value = Decimals.exact(text);
    BigDecimal scaled = value.setScale(Math.max(value.scale(), type.scale()));
    boolean fits = scaled.scale() == type.scale() && scaled.precision() <= type.precision();
    text.require(fits);
    if (fits) {
      byte[] shortest = scaled.unscaledValue().toByteArray();
      Arrays.fill(fixed.array(), (byte) (scaled.signum() < 0 ? -1 : 0));
      fixed.put(FIXED_BYTES - shortest.length, shortest);
    }
    return Binary.fromReusedByteArray(fixed.array());
  }

  /** The infinities are DuckDB's: the greatest number, and its negative. */
  private static int days(ValueText text) {
    int days = DateTimes.date(text);
    if (days == Integer.MIN_VALUE || days == Integer.MAX_VALUE) {
      return Integer.signum(days) * Integer.MAX_VALUE;
    }
    return days + DateTimes.UNIX_DAYS;
  }

  private long micros(ValueText text) {
    long micros = DateTimes.timestamp(text, kind == Kind.TIMESTAMPTZ);
    if (micros == Long.MIN_VALUE || micros == Long.MAX_VALUE) {
      return Long.signum(micros) * Long.MAX_VALUE;
    }
    text.require(micros < Long.MAX_VALUE - UNIX_MICROS);
    return micros + UNIX_MICROS;
  }
}
