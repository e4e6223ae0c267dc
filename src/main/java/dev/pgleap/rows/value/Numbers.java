package dev.pgleap.rows.value;

import com.fasterxml.jackson.core.io.NumberInput;

/** Parses booleans, integers and floats. For one thread at a time. */
public final class Numbers {
  private static final int MAX_FLOAT_LENGTH = 40;

  private final char[] chars = new char[MAX_FLOAT_LENGTH];
  private boolean zero;

  public static boolean truth(ValueText text) {
    boolean value = text.take('t');
    text.require(value || text.take('f'));
    return value;
  }

  public static long integer(ValueText text, long least, long greatest) {
    boolean negative = text.take('-');
    long magnitude = text.digits(1, 19);
    long value = negative ? -magnitude : magnitude;
    text.require((negative ? value <= 0 : value >= 0) && value >= least && value <= greatest);
    return value;
  }

  /** Rounds once, straight to a float, as the server does. */
  public float real(ValueText text) {
    int length = takeFinite(text);
    if (length == 0) {
      return (float) nonFinite(text);
    }
    float value = NumberInput.parseFloat(chars, 0, length, true);
    requireInRange(text, value);
    return value;
  }

  public double doublePrecision(ValueText text) {
    int length = takeFinite(text);
    if (length == 0) {
      return nonFinite(text);
    }
    double value = NumberInput.parseDouble(chars, 0, length, true);
    requireInRange(text, value);
    return value;
  }

  /** The server refuses a number that overflows, or that underflows to zero. */
  private void requireInRange(ValueText text, double value) {
    text.require(Double.isFinite(value) && (value != 0 || zero));
  }

  /** Takes a number in digits into {@link #chars}, and returns its length; 0 if there is none. */
  private int takeFinite(ValueText text) {
    int start = text.position();
    text.take('-');
    boolean sound = text.skipDigits() > 0 && (!text.take('.') || text.skipDigits() > 0);
    int mantissaLength = text.position() - start;
    if (sound && text.take('e')) {
      sound = (text.take('-') || text.take('+')) && text.skipDigits() > 0;
    }
    int length = text.position() - start;
    if (!sound || length > MAX_FLOAT_LENGTH) {
      text.skip(-length);
      return 0;
    }
    byte[] bytes = text.bytes();
    zero = true;
    for (int index = 0; index < length; index++) {
      chars[index] = (char) bytes[start + index];
      zero &= index >= mantissaLength || chars[index] <= '0';
    }
    return length;
  }

  private static double nonFinite(ValueText text) {
    if (text.take("NaN")) {
      return Double.NaN;
    }
    boolean negative = text.take('-');
    text.require(text.take("Infinity"));
    return negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
  }
}
