package dev.pgleap.rows.value;

/**
 * A reusable cursor over one value's text, free of COPY's escapes. A parser that meets something
 * unexpected rejects the text and carries on, so its result counts only if {@link #isAccepted}.
 */
public final class ValueText {
  private byte[] bytes = new byte[0];
  private int at;
  private int end;
  private boolean rejected;

  public ValueText view(byte[] array, int from, int to) {
    bytes = array;
    at = from;
    end = to;
    rejected = false;
    return this;
  }

  /** Whether all of the text has been taken, and none of it rejected. */
  public boolean isAccepted() {
    return !rejected && at == end;
  }

  public void require(boolean condition) {
    rejected |= !condition;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int position() {
    return at;
  }

  public int remaining() {
    return end - at;
  }

  public void skip(int count) {
    at += count;
  }

  /** The next byte, or 0 at the end. */
  public int peek() {
    return at < end ? bytes[at] : 0;
  }

  /** Takes the next byte, which must be there. */
  public int next() {
    require(at < end);
    return at < end ? bytes[at++] : 0;
  }

  /** Takes the character if it comes next. */
  public boolean take(char wanted) {
    boolean found = at < end && bytes[at] == wanted;
    at += found ? 1 : 0;
    return found;
  }

  /** Takes the word if it comes next. */
  public boolean take(String wanted) {
    int length = wanted.length();
    if (length > end - at) {
      return false;
    }
    for (int index = 0; index < length; index++) {
      if (bytes[at + index] != wanted.charAt(index)) {
        return false;
      }
    }
    at += length;
    return true;
  }

  public void expect(char wanted) {
    require(take(wanted));
  }

  /** Passes over decimal digits, and returns how many. */
  public int skipDigits() {
    int start = at;
    while (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
      at++;
    }
    return at - start;
  }

  /** A number of so many decimal digits; with 19 of them it is unsigned. */
  public long digits(int fewest, int most) {
    byte[] text = bytes;
    int next = at;
    long value = 0;
    for (int digit; next < end && (digit = text[next] - '0') >= 0 && digit <= 9; next++) {
      value = value * 10 + digit;
    }
    require(next - at >= fewest && next - at <= most);
    at = next;
    return value;
  }

  /** A number of exactly two digits. */
  int twoDigits(int largest) {
    if (end - at < 2) {
      rejected = true;
      return 0;
    }
    int tens = bytes[at++] - '0';
    int ones = bytes[at++] - '0';
    int value = tens * 10 + ones;
    require((tens | ones | (9 - ones) | (largest - value)) >= 0);
    return value;
  }
}
