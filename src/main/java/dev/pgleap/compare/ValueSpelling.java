package dev.pgleap.compare;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.rows.value.DateTimes;
import dev.pgleap.rows.value.ValueText;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A way in which equal values are written differently, depending on the server and its settings.
 */
enum ValueSpelling {
  /** A timestamptz, by the time zone. */
  INSTANT,
  /** The same inside an array, a range or a composite. */
  NESTED_INSTANTS,
  /** By {@code bytea_output}. */
  BYTES,
  /** With 9 digits before PostgreSQL 12. */
  REAL,
  /** With 17 digits before PostgreSQL 12. */
  DOUBLE;

  private static final Pattern ZONED_TIME =
      Pattern.compile(
          "(?<!\\d)\\d{4,6}-\\d\\d-\\d\\d [\\d:]{8}(\\.\\d+)?[-+]\\d\\d(:\\d\\d)*( BC)?");
  private static final Pattern ZONED_TYPE =
      Pattern.compile("timestamp(\\(\\d\\))? with time zone|tstz(multi)?range");
  private static final Pattern DOUBLE_TYPE =
      Pattern.compile("(double precision|point|line|lseg|box|path|polygon|circle)(\\[])*");
  private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?(e[-+]\\d+)?");
  private static final LocalDateTime EPOCH = LocalDateTime.of(2000, 1, 1, 0, 0);

  /** Null if the values of a column of that table have but one spelling. */
  static @Nullable ValueSpelling of(Catalog catalog, TocEntry table, String type, boolean floats) {
    if (type.equals("bytea")) {
      return BYTES;
    }
    if (floats && (type.matches("real(\\[])*") || DOUBLE_TYPE.matcher(type).matches())) {
      return type.startsWith("real") ? REAL : DOUBLE;
    }
    if (ZONED_TYPE.matcher(type).find()) {
      return type.startsWith("timestamp") && type.endsWith("zone") ? INSTANT : NESTED_INSTANTS;
    }
    String name = type.replaceAll(ObjectClass.QUALIFIERS + "|\\[]", "");
    return holdsInstants(catalog, table, name, new HashSet<>()) ? NESTED_INSTANTS : null;
  }

  /**
   * Whether a type that the entry uses, of that name or with a null name any, has a timestamptz.
   */
  private static boolean holdsInstants(
      Catalog catalog, TocEntry user, @Nullable String name, Set<Integer> seen) {
    for (TocEntry type : catalog.dependencies(user)) {
      boolean isType =
          type.kind() == EntryKind.TYPE
              || type.kind() == EntryKind.DOMAIN
              || Catalog.isRelation(type);
      // An inherited column's type is a dependency of the parent, and a domain's base of the
      // domain.
      boolean isNamed =
          name == null
              || type.tag().equals(name)
              || type.definition()
                  .matches("(?s).*multirange_type_name = \\S*" + Pattern.quote(name) + ".*");
      if (isType && seen.add(isNamed ? type.dumpId() : -type.dumpId())) {
        if ((isNamed && ZONED_TYPE.matcher(type.definition()).find())
            || holdsInstants(catalog, type, isNamed ? null : name, seen)) {
          return true;
        }
      }
    }
    return false;
  }

  /** A quick test on a field of COPY text: false if it may have another spelling than the usual. */
  boolean isUsual(ByteBuffer text, int start, int end) {
    if (end - start == 2 && text.get(start) == '\\' && text.get(start + 1) == 'N') {
      return true;
    }
    return end - start >= 3
        && switch (this) {
          case INSTANT ->
              text.get(end - 3) == '+' && text.get(end - 2) == '0' && text.get(end - 1) == '0';
          case BYTES ->
              text.get(start) == '\\' && text.get(start + 1) == '\\' && text.get(start + 2) == 'x';
          default -> false;
        };
  }

  /** The usual spelling of a raw field of COPY text. */
  String usual(String field) {
    return switch (this) {
      case INSTANT -> instantInUtc(field);
      case NESTED_INSTANTS -> inUtc(field);
      case BYTES -> inHex(field);
      case REAL ->
          NUMBER
              .matcher(field)
              .replaceAll(it -> brief(Float.toString(Float.parseFloat(it.group()))));
      case DOUBLE ->
          NUMBER
              .matcher(field)
              .replaceAll(it -> brief(Double.toString(Double.parseDouble(it.group()))));
    };
  }

  /** The text with each time that has a zone moved to UTC. */
  static String inUtc(String text) {
    return ZONED_TIME.matcher(text).replaceAll(time -> instantInUtc(time.group()));
  }

  private static String instantInUtc(String field) {
    ValueText text = new ValueText().view(field.getBytes(Encoding.RAW), 0, field.length());
    long micros = DateTimes.timestamp(text, true);
    if (!text.isAccepted() || micros == Long.MIN_VALUE || micros == Long.MAX_VALUE) {
      return field;
    }
    LocalDateTime time = EPOCH.plusSeconds(Math.floorDiv(micros, 1_000_000));
    int year = time.getYear();
    StringBuilder utc = new StringBuilder(32);
    pad(utc, year > 0 ? year : 1 - year, 1000).append('-');
    pad(utc, time.getMonthValue(), 10).append('-');
    pad(utc, time.getDayOfMonth(), 10).append(' ');
    pad(utc, time.getHour(), 10).append(':');
    pad(utc, time.getMinute(), 10).append(':');
    pad(utc, time.getSecond(), 10);
    int fraction = Math.floorMod(micros, 1_000_000);
    if (fraction > 0) {
      pad(utc.append('.'), fraction, 100_000);
      for (; fraction % 10 == 0; fraction /= 10) {
        utc.setLength(utc.length() - 1);
      }
    }
    return utc.append(year > 0 ? "+00" : "+00 BC").toString();
  }

  /** Appends a number with at least as many digits as {@code unit} has. */
  private static StringBuilder pad(StringBuilder text, int number, int unit) {
    for (int place = unit; place > 1 && number < place; place /= 10) {
      text.append('0');
    }
    return text.append(number);
  }

  private static String brief(String number) {
    return number.endsWith(".0") ? number.substring(0, number.length() - 2) : number;
  }

  /** COPY has doubled the backslashes of the escape format, which has {@code \\} and octal. */
  private static String inHex(String field) {
    StringBuilder hex = new StringBuilder("\\\\x");
    for (int at = 0; at < field.length(); ) {
      int value = field.charAt(at);
      if (field.startsWith("\\\\\\\\", at)) {
        at += 4;
      } else if (value != '\\') {
        at++;
      } else if (field
          .substring(at, Math.min(at + 5, field.length()))
          .matches("\\\\\\\\[0-3][0-7]{2}")) {
        value = Integer.parseInt(field, at + 2, at + 5, 8);
        at += 5;
      } else {
        return field;
      }
      HexFormat.of().toHexDigits(hex, (byte) value);
    }
    return hex.toString();
  }
}
