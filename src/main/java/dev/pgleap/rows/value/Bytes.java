package dev.pgleap.rows.value;

import java.nio.ByteBuffer;

/** Parses the types whose values are bytes. */
public final class Bytes {
  private Bytes() {}

  /** Puts sixteen bytes. */
  public static void uuid(ValueText text, ByteBuffer out) {
    out.putInt(Hex.fourBytes(text, false));
    text.expect('-');
    out.putInt(Hex.fourBytes(text, true));
    text.expect('-');
    out.putInt(Hex.fourBytes(text, true));
    out.putInt(Hex.fourBytes(text, false));
  }

  /**
   * Takes either setting of {@code bytea_output}, which pg_dump leaves as it finds it. The value
   * overwrites the start of its text, and its length is returned.
   */
  public static int byteaInPlace(ValueText text) {
    byte[] bytes = text.bytes();
    int start = text.position();
    int end = start;
    if (text.take("\\x")) {
      while (text.remaining() >= 2 * Integer.BYTES) {
        int four = Hex.fourBytes(text, false);
        for (int shift = 24; shift >= 0; shift -= Byte.SIZE) {
          bytes[end++] = (byte) (four >> shift);
        }
      }
      while (text.remaining() > 0) {
        bytes[end++] = (byte) Hex.oneByte(text);
      }
    }
    while (text.remaining() > 0) {
      int next = text.next();
      bytes[end++] = (byte) (next != '\\' || text.take('\\') ? next : octal(text));
    }
    return end - start;
  }

  private static int octal(ValueText text) {
    int value = 0;
    for (int count = 0; count < 3; count++) {
      int digit = text.next() - '0';
      text.require(digit >= 0 && digit < (count == 0 ? 4 : 8));
      value = value * 8 + digit;
    }
    return value;
  }
}
