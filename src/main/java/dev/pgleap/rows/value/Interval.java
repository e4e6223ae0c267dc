package dev.pgleap.rows.value;

/**
 * Parses intervals in the {@code postgres} style, such as {@code -1 years +2 days 03:04:05}, and
 * holds the last one. The infinities have every part at its extreme.
 */
public final class Interval {
  private static final String[] UNITS = {" year", " mon", " day"};

  private long months;
  private long days;
  private long micros;

  public void parse(ValueText text) {
    months = 0;
    days = 0;
    micros = 0;
    boolean startsNegative = text.peek() == '-';
    boolean laterSign = false;
    int parts = 0;
    int unit = 0;
    do {
      boolean negative = text.take('-');
      if (parts == 0 && text.take("infinity")) {
        months = negative ? Integer.MIN_VALUE : Integer.MAX_VALUE;
        days = months;
        micros = negative ? Long.MIN_VALUE : Long.MAX_VALUE;
        return;
      }
      boolean signed = negative || text.take('+');
      laterSign |= parts++ > 0 && signed;
      long amount = text.digits(1, 9);
      if (text.peek() == ':') {
        micros = DateTimes.afterHours(text, amount) * (negative ? -1 : 1);
        break;
      }
      while (unit < UNITS.length && !text.take(UNITS[unit])) {
        unit++;
      }
      text.take('s');
      add(text, unit++, negative ? -amount : amount);
    } while (text.take(' '));
    // Under IntervalStyle sql_standard, a lone sign in front would hold for all the parts.
    text.require(!startsNegative || parts == 1 || laterSign);
  }

  public boolean isInfinite() {
    return micros == Long.MIN_VALUE || micros == Long.MAX_VALUE;
  }

  public int months() {
    return (int) months;
  }

  public int days() {
    return (int) days;
  }

  public long micros() {
    return micros;
  }

  private void add(ValueText text, int unit, long amount) {
    switch (unit) {
      case 0 -> months = amount * 12;
      case 1 -> months += amount;
      case 2 -> days = amount;
      default -> text.require(false);
    }
    text.require(months == (int) months);
  }
}
