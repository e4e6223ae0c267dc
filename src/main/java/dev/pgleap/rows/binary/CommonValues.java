package dev.pgleap.rows.binary;

import dev.pgleap.rows.value.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column's commonest values in one pass over the row: short numbers, and text with no
 * escapes. For all others, the end of the field is found first.
 */
final class CommonValues {
  static final int UNCOMMON = -1;

  /** So many digits fit a double's mantissa, and so does the power of ten that scales them. */
  private static final int EXACT_DIGITS = 15;

  private static final double[] POWERS_OF_TEN = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };

  /** The bits of a double that a float lacks. */
  private static final long BEYOND_FLOAT = (1L << 29) - 1;

  private final @Nullable ValueType type;
  private final int integerBytes;

  CommonValues(ColumnType column) {
    type = column instanceof ColumnType.Scalar scalar ? scalar.type() : null;
    integerBytes =
        type == ValueType.SMALLINT
            ? Short.BYTES
            : type == ValueType.INTEGER ? Integer.BYTES : type == ValueType.BIGINT ? Long.BYTES : 0;
  }

  /** Returns where the field ends, or {@link #UNCOMMON} with nothing appended. */
  int encode(byte[] row, int start, BinaryRows out) {
    if (type == ValueType.TEXT) {
      int end = RowEncoder.nextSpecial(row, start);
      if (!endsField(row[end])) {
        return UNCOMMON;
      }
      out.putField(row, start, end - start);
      return end;
    }
    boolean number = integerBytes > 0 || type == ValueType.DOUBLE || type == ValueType.REAL;
    return number ? encodeNumber(row, start, out) : UNCOMMON;
  }

  private int encodeNumber(byte[] row, int start, BinaryRows out) {
    boolean negative = row[start] == '-';
    int first = negative ? start + 1 : start;
    int at = first;
    long digits = 0;
    for (int digit; (digit = row[at] - '0') >= 0 && digit <= 9; at++) {
      digits = digits * 10 + digit;
    }
    int whole = at - first;
    int scale = 0;
    if (integerBytes == 0 && row[at] == '.') {
      for (int digit; (digit = row[++at] - '0') >= 0 && digit <= 9; scale++) {
        digits = digits * 10 + digit;
      }
    }
    if (whole == 0 || whole + scale > EXACT_DIGITS || row[at - 1] == '.' || !endsField(row[at])) {
      return UNCOMMON;
    }
    if (integerBytes > 0) {
      if (digits >>> (integerBytes * Byte.SIZE - 1) != 0) {
        return UNCOMMON;
      }
      out.putField(negative ? -digits : digits, integerBytes);
      return at;
    }
    // Both operands are exact, so the quotient is the nearest double.
    double magnitude = digits / POWERS_OF_TEN[scale];
    double value = negative ? -magnitude : magnitude;
    long bits = Double.doubleToRawLongBits(value);
    if (type == ValueType.DOUBLE) {
      out.putField(bits, Double.BYTES);
    } else if ((bits & BEYOND_FLOAT) == BEYOND_FLOAT / 2 + 1) {
      // Halfway between two floats, rounding a second time may go the wrong way.
      return UNCOMMON;
    } else {
      out.putField(Float.floatToRawIntBits((float) value), Float.BYTES);
    }
    return at;
  }

  private static boolean endsField(byte next) {
    return next == '\t' || next == '\n';
  }
}
