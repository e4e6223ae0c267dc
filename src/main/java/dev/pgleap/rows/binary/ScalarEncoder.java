package dev.pgleap.rows.binary;

import dev.pgleap.rows.value.DateTimes;
import dev.pgleap.rows.value.Hex;
import dev.pgleap.rows.value.Interval;
import dev.pgleap.rows.value.Numbers;
import dev.pgleap.rows.value.ValueText;
import dev.pgleap.rows.value.ValueType;

/** Writes scalars as their types' receive functions read them. */
final class ScalarEncoder extends ValueEncoder {
  private static final int FIRST_WITH_INFINITE_NUMERIC = 14_00_00;
  private static final int FIRST_WITH_INFINITE_INTERVAL = 17_00_00;
  private static final int JSONB_VERSION = 1;
  private static final int MAX_NAME_BYTES = 63;

  private static final int NUMERIC_NEGATIVE = 0x4000;
  private static final int NUMERIC_NAN = 0xC000;
  private static final int NUMERIC_INFINITY = 0xD000;
  private static final int NUMERIC_MINUS_INFINITY = 0xF000;

  /** On either side of the point. The server takes no more behind it. */
  private static final int MAX_NUMERIC_DIGITS = 0x3FFF;

  private final ValueType type;
  private final int serverVersion;
  private final Numbers numbers = new Numbers();
  private final Interval interval = new Interval();

  ScalarEncoder(ValueType type, int serverVersion) {
    this.type = type;
    this.serverVersion = serverVersion;
  }

  @Override
  void writeContents(ValueText text, BinaryRows out) {
    switch (type) {
      case BOOLEAN -> out.putByte(Numbers.truth(text) ? 1 : 0);
      case SMALLINT -> out.putShort((int) Numbers.integer(text, Short.MIN_VALUE, Short.MAX_VALUE));
      case INTEGER -> out.putInt((int) Numbers.integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE));
      case BIGINT -> out.putLong(Numbers.integer(text, Long.MIN_VALUE, Long.MAX_VALUE));
      case OID -> out.putInt((int) Numbers.integer(text, 0, 0xFFFF_FFFFL));
      case REAL -> out.putInt(Float.floatToIntBits(numbers.real(text)));
      case DOUBLE -> out.putLong(Double.doubleToLongBits(numbers.doublePrecision(text)));
      case NUMERIC -> writeNumeric(text, out);
      case DATE -> out.putInt(DateTimes.date(text));
      case TIME -> out.putLong(DateTimes.time(text));
      case TIMETZ -> {
        out.putLong(DateTimes.time(text));
        out.putInt(-DateTimes.zoneOffset(text));
      }
      case TIMESTAMP -> out.putLong(DateTimes.timestamp(text, false));
      case TIMESTAMPTZ -> out.putLong(DateTimes.timestamp(text, true));
      case INTERVAL -> writeInterval(text, out);
      case UUID -> writeUuid(text, out);
      case BYTEA -> writeBytea(text, out);
      case TEXT -> writeText(text, out);
      case NAME -> writeName(text, out);
      case JSONB -> {
        out.putByte(JSONB_VERSION);
        writeText(text, out);
      }
    }
  }

  private static void writeText(ValueText text, BinaryRows out) {
    out.put(text.bytes(), text.position(), text.remaining());
    text.skip(text.remaining());
  }

  /** As text a long name is cut short, and in binary refused. Other encodings may lengthen it. */
  private static void writeName(ValueText text, BinaryRows out) {
    int longest = text.remaining();
    for (int index = 0; index < text.remaining(); index++) {
      longest += text.bytes()[text.position() + index] < 0 ? 3 : 0;
    }
    text.require(longest <= MAX_NAME_BYTES);
    writeText(text, out);
  }

  private void writeInterval(ValueText text, BinaryRows out) {
    interval.parse(text);
    text.require(!interval.isInfinite() || serverVersion >= FIRST_WITH_INFINITE_INTERVAL);
    out.putLong(interval.micros());
    out.putInt(interval.days());
    out.putInt(interval.months());
  }

  private static void writeUuid(ValueText text, BinaryRows out) {
    out.putInt(Hex.fourBytes(text, false));
    text.expect('-');
    out.putInt(Hex.fourBytes(text, true));
    text.expect('-');
    out.putInt(Hex.fourBytes(text, true));
    out.putInt(Hex.fourBytes(text, false));
  }

  private static void writeBytea(ValueText text, BinaryRows out) {
    text.require(text.take("\\x"));
    while (text.remaining() >= 2 * Integer.BYTES) {
      out.putInt(Hex.fourBytes(text, false));
    }
    while (text.remaining() > 0) {
      out.putByte(Hex.oneByte(text));
    }
  }

  /** Digits go in groups of four, counted from the point. The server strips groups of zeros. */
  private void writeNumeric(ValueText text, BinaryRows out) {
    boolean negative = text.take('-');
    int wholeStart = text.position();
    int whole = text.skipDigits();
    if (whole == 0) {
      boolean nan = !negative && text.take("NaN");
      text.require(nan || (text.take("Infinity") && serverVersion >= FIRST_WITH_INFINITE_NUMERIC));
      int infinity = negative ? NUMERIC_MINUS_INFINITY : NUMERIC_INFINITY;
      writeNumericHeader(0, 0, nan ? NUMERIC_NAN : infinity, 0, out);
      return;
    }
    int scale = text.take('.') ? text.skipDigits() : 0;
    text.require(whole <= MAX_NUMERIC_DIGITS && scale <= MAX_NUMERIC_DIGITS);
    int wholeGroups = (whole + 3) / 4;
    writeNumericHeader(
        wholeGroups + (scale + 3) / 4,
        wholeGroups - 1,
        negative ? NUMERIC_NEGATIVE : 0,
        scale,
        out);
    int point = wholeStart + whole;
    writeGroups(text.bytes(), point - 4 * wholeGroups, wholeStart, point, out);
    writeGroups(text.bytes(), point + 1, point + 1, point + 1 + scale, out);
  }

  private static void writeNumericHeader(
      int groups, int weight, int sign, int scale, BinaryRows out) {
    out.putShort(groups);
    out.putShort(weight);
    out.putShort(sign);
    out.putShort(scale);
  }

  /** Places outside the digits' range count as zeros. */
  private static void writeGroups(byte[] digits, int firstPlace, int from, int to, BinaryRows out) {
    for (int start = firstPlace; start < to; start += 4) {
      int group = 0;
      for (int at = start; at < start + 4; at++) {
        group = group * 10 + (at >= from && at < to ? digits[at] - '0' : 0);
      }
      out.putShort(group);
    }
  }
}
