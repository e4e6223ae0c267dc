package dev.pgleap.rows.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;

/** Parses the finite values of {@code numeric}. Nothing is rounded. */
public final class Decimals {
  /** The most digits that every long can have. */
  public static final int LONG_DIGITS = 18;

  private Decimals() {}

  /** The value times ten to the scale, for a precision of at most {@link #LONG_DIGITS}. */
  public static long unscaled(ValueText text, int precision, int scale) {
    boolean negative = text.take('-');
    long value = text.take('0') ? 0 : text.digits(1, precision - scale);
    boolean point = text.take('.');
    int start = text.position();
    long fraction = point ? text.digits(1, scale) : 0;
    for (int place = 0; place < scale; place++) {
      value *= 10;
      fraction *= place < text.position() - start ? 1 : 10;
    }
    return negative ? -(value + fraction) : value + fraction;
  }

  /** With the digits and the scale that the text has. */
  public static BigDecimal exact(ValueText text) {
    int start = text.position();
    text.take('-');
    boolean sound = text.skipDigits() > 0 && (!text.take('.') || text.skipDigits() > 0);
    text.require(sound);
    return sound
        ? new BigDecimal(new String(text.bytes(), start, text.position() - start, ISO_8859_1))
        : BigDecimal.ZERO;
  }
}
