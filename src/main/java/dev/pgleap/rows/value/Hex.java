package dev.pgleap.rows.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Parses lower-case hex digits, eight at a time in one word. */
public final class Hex {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final long ONES = 0x0101_0101_0101_0101L;
  private static final long ZEROS = ONES * '0';

  private Hex() {}

  /** Takes eight digits, with a hyphen in their middle if told so, and returns their four bytes. */
  public static int fourBytes(ValueText text, boolean hyphenated) {
    long high = fourDigits(text);
    text.require(!hyphenated || text.take('-'));
    return decode(text, (high << Integer.SIZE) | fourDigits(text));
  }

  public static int oneByte(ValueText text) {
    return decode(
        text, (ZEROS << Short.SIZE) | ((text.next() & 0xff) << Byte.SIZE) | (text.next() & 0xff));
  }

  private static long fourDigits(ValueText text) {
    if (text.remaining() < Integer.BYTES) {
      return 0;
    }
    text.skip(Integer.BYTES);
    return Integer.toUnsignedLong((int) INTS.get(text.bytes(), text.position() - Integer.BYTES));
  }

  /** The digits are valid if writing their values out again gives the same word. */
  private static int decode(ValueText text, long digits) {
    long nibbles = ((digits & (ONES * 0x0f)) + ((digits >>> 6) & ONES) * 9) & (ONES * 0x0f);
    long letters = ((nibbles + ONES * 6) >>> 4) & ONES;
    text.require(nibbles + ZEROS + letters * ('a' - '0' - 10) == digits);
    long bytes = (nibbles | (nibbles >>> 4)) & 0x00ff_00ff_00ff_00ffL;
    long pairs = (bytes | (bytes >>> 8)) & 0x0000_ffff_0000_ffffL;
    return (int) (pairs | (pairs >>> 16));
  }
}
