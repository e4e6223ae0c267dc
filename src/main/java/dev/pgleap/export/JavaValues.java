package dev.pgleap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.ColumnType;
import dev.pgleap.rows.value.ArrayText;
import dev.pgleap.rows.value.Bytes;
import dev.pgleap.rows.value.DateTimes;
import dev.pgleap.rows.value.Decimals;
import dev.pgleap.rows.value.Numbers;
import dev.pgleap.rows.value.ValueText;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns text into the objects that {@link ColumnType.Kind} names. For one thread at a time. */
final class JavaValues {
  private static final long MICROS_PER_SECOND = 1_000_000;

  private final Numbers numbers = new Numbers();
  private final ArrayText array = new ArrayText();

  /** The result counts only if the text is accepted afterwards. */
  Object parse(ValueText text, ColumnType type) {
    if (!type.array()) {
      return scalar(text, type.kind());
    }
    if (!array.parse(text) || array.count() == 0) {
      return List.of();
    }
    List<@Nullable Object> items = new ArrayList<>(array.count());
    for (int index = 0; index < array.count(); index++) {
      ValueText element = array.element(index);
      items.add(element == null ? null : scalar(element, type.kind()));
      text.require(element == null || element.isAccepted());
    }
    for (int dimension = array.dimensions() - 1; dimension >= 0; dimension--) {
      text.require(array.lowerBound(dimension) == 1);
      items = dimension == 0 ? items : inGroups(items, array.length(dimension));
    }
    return items;
  }

  private static List<@Nullable Object> inGroups(List<@Nullable Object> items, int size) {
    List<@Nullable Object> groups = new ArrayList<>();
    for (int start = 0; start < items.size(); start += size) {
      groups.add(items.subList(start, start + size));
    }
    return groups;
  }

  private Object scalar(ValueText text, ColumnType.Kind kind) {
    return switch (kind) {
      case BOOLEAN -> Numbers.truth(text);
      case SMALLINT -> (short) Numbers.integer(text, Short.MIN_VALUE, Short.MAX_VALUE);
      case INTEGER -> (int) Numbers.integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> Numbers.integer(text, Long.MIN_VALUE, Long.MAX_VALUE);
      case REAL -> numbers.real(text);
      case DOUBLE -> numbers.doublePrecision(text);
      case DECIMAL -> decimal(text);
      case DATE -> date(DateTimes.date(text));
      case TIME -> time(DateTimes.time(text));
      case TIMESTAMP -> local(instant(DateTimes.timestamp(text, false)));
      case TIMESTAMPTZ -> instant(DateTimes.timestamp(text, true));
      case UUID -> uuid(text);
      case BINARY -> binary(text);
      case JSON, ENUM, TEXT -> string(text);
    };
  }

  private Object decimal(ValueText text) {
    int last = text.remaining() == 0 ? 0 : text.bytes()[text.position() + text.remaining() - 1];
    return last == 'N' || last == 'y' ? numbers.doublePrecision(text) : Decimals.exact(text);
  }

  private static LocalDate date(int days) {
    if (days == Integer.MIN_VALUE || days == Integer.MAX_VALUE) {
      return days < 0 ? LocalDate.MIN : LocalDate.MAX;
    }
    return LocalDate.ofEpochDay((long) days + DateTimes.UNIX_DAYS);
  }

  private static LocalTime time(long micros) {
    boolean inDay = micros >= 0 && micros < DateTimes.MICROS_PER_DAY;
    return inDay ? LocalTime.ofNanoOfDay(micros * 1000) : LocalTime.MAX;
  }

  private static Instant instant(long micros) {
    if (micros == Long.MIN_VALUE || micros == Long.MAX_VALUE) {
      return micros < 0 ? Instant.MIN : Instant.MAX;
    }
    long seconds = micros / MICROS_PER_SECOND + DateTimes.UNIX_DAYS * 86_400L;
    return Instant.ofEpochSecond(seconds, micros % MICROS_PER_SECOND * 1000);
  }

  private static LocalDateTime local(Instant utc) {
    if (utc.equals(Instant.MIN) || utc.equals(Instant.MAX)) {
      return utc.equals(Instant.MIN) ? LocalDateTime.MIN : LocalDateTime.MAX;
    }
    return LocalDateTime.ofEpochSecond(utc.getEpochSecond(), utc.getNano(), ZoneOffset.UTC);
  }

  private static UUID uuid(ValueText text) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES);
    Bytes.uuid(text, bytes);
    return new UUID(bytes.getLong(0), bytes.getLong(Long.BYTES));
  }

  private static byte[] binary(ValueText text) {
    int start = text.position();
    return Arrays.copyOfRange(text.bytes(), start, start + Bytes.byteaInPlace(text));
  }

  private static String string(ValueText text) {
    String value = new String(text.bytes(), text.position(), text.remaining(), UTF_8);
    text.skip(text.remaining());
    return value;
  }
}
