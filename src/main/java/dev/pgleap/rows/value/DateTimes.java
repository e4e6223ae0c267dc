package dev.pgleap.rows.value;

import java.time.Month;
import java.time.Year;

/**
 * Parses dates and times in the ISO style. Results count from 2000-01-01, as the server's do, and
 * the infinities are their type's extremes.
 */
public final class DateTimes {
  /** The days from 1970-01-01, where Java and Parquet count from, to 2000-01-01. */
  public static final int UNIX_DAYS = 10_957;

  private static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
  private static final long DAYS_TO_EPOCH = 2_483_590;
  private static final long FIRST_DAY = daysSinceEpoch(-4713, 11, 24);
  private static final long LAST_DATE = daysSinceEpoch(5_874_897, 12, 31);
  private static final long LAST_TIMESTAMP_DAY = daysSinceEpoch(294_276, 12, 31);
  private static final int[] MICROS_PER_DIGIT = {0, 100_000, 10_000, 1000, 100, 10, 1};

  private DateTimes() {}

  /** In days. */
  public static int date(ValueText text) {
    if (text.peek() == 'i' || text.peek() == '-') {
      return isNegativeInfinity(text) ? Integer.MIN_VALUE : Integer.MAX_VALUE;
    }
    long day = day(text, LAST_DATE);
    takeEra(text);
    return (int) day;
  }

  /** In microseconds since midnight. */
  public static long time(ValueText text) {
    long micros = afterHours(text, text.twoDigits(24));
    text.require(micros <= MICROS_PER_DAY);
    return micros;
  }

  /** In microseconds; with a zone, in UTC. */
  public static long timestamp(ValueText text, boolean withZone) {
    if (text.peek() == 'i' || text.peek() == '-') {
      return isNegativeInfinity(text) ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    long midnight = day(text, LAST_TIMESTAMP_DAY) * MICROS_PER_DAY;
    text.expect(' ');
    long micros = midnight + afterHours(text, text.twoDigits(23));
    micros -= withZone ? zoneOffset(text) * MICROS_PER_SECOND : 0;
    takeEra(text);
    text.require(
        micros >= FIRST_DAY * MICROS_PER_DAY && micros < (LAST_TIMESTAMP_DAY + 1) * MICROS_PER_DAY);
    return micros;
  }

  /** In seconds east of UTC. */
  public static int zoneOffset(ValueText text) {
    boolean west = text.take('-');
    text.require(west || text.take('+'));
    int seconds = 3600 * text.twoDigits(15);
    if (text.take(':')) {
      seconds += 60 * text.twoDigits(59);
      seconds += text.take(':') ? text.twoDigits(59) : 0;
    }
    return west ? -seconds : seconds;
  }

  /** Takes {@code :MM:SS} and any fraction, and returns the whole time in microseconds. */
  static long afterHours(ValueText text, long hours) {
    text.expect(':');
    long minutes = hours * 60 + text.twoDigits(59);
    text.expect(':');
    long micros = (minutes * 60 + text.twoDigits(59)) * MICROS_PER_SECOND;
    if (text.take('.')) {
      int start = text.position();
      long fraction = text.digits(1, 6);
      micros += fraction * MICROS_PER_DIGIT[Math.min(6, text.position() - start)];
    }
    return micros;
  }

  private static boolean isNegativeInfinity(ValueText text) {
    boolean negative = text.take('-');
    text.require(text.take("infinity"));
    return negative;
  }

  private static long day(ValueText text, long lastDay) {
    // The era comes last, but decides which years are leap years.
    boolean beforeChrist =
        text.remaining() > 0 && text.bytes()[text.position() + text.remaining() - 1] == 'C';
    long yearOfEra = text.digits(4, 7);
    text.expect('-');
    int month = text.twoDigits(12);
    text.expect('-');
    int dayOfMonth = text.twoDigits(31);
    int year = (int) (beforeChrist ? 1 - yearOfEra : yearOfEra);
    if (yearOfEra < 1 || month < 1 || month > 12) {
      text.require(false);
      return 0;
    }
    text.require(
        dayOfMonth >= 1
            && (dayOfMonth <= 28 || dayOfMonth <= Month.of(month).length(Year.isLeap(year))));
    long day = daysSinceEpoch(year, month, dayOfMonth);
    text.require(day >= FIRST_DAY && day <= lastDay);
    return day;
  }

  /**
   * Counts years from March, so that a leap day ends one, and from 4801 BC, so that none is
   * negative.
   */
  private static long daysSinceEpoch(int year, int month, int day) {
    int years = year + 4800 - (month <= 2 ? 1 : 0);
    int monthsSinceMarch = month + (month <= 2 ? 9 : -3);
    long days = 365L * years + years / 4 - years / 100 + years / 400;
    return days + (153 * monthsSinceMarch + 2) / 5 + day - DAYS_TO_EPOCH;
  }

  private static void takeEra(ValueText text) {
    text.require(text.remaining() == 0 || text.take(" BC"));
  }
}
