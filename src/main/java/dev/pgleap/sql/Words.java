package dev.pgleap.sql;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Searches text eight bytes at a time, which is what lets row scanning keep up with decoding. A
 * word has its first byte lowest, and a mask has the top bit set in each byte that matches.
 */
public final class Words {
  private static final VarHandle IN_ARRAY =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

  private Words() {}

  /**
   * The word at an index of a little-endian buffer, with spaces in place of bytes past its limit.
   */
  public static long at(ByteBuffer text, int index) {
    return index <= text.limit() - Long.BYTES ? text.getLong(index) : padded(text, index);
  }

  public static long at(byte[] text, int index) {
    return (long) IN_ARRAY.get(text, index);
  }

  public static void put(byte[] text, int index, long word) {
    IN_ARRAY.set(text, index, word);
  }

  /** The mask of the bytes that equal an ASCII character. */
  public static long matches(long word, char wanted) {
    long difference = word ^ (ONES * wanted);
    return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
  }

  /** A quicker mask for either of two ASCII characters, of which only the first match is true. */
  public static long firstOf(long word, char one, char other) {
    return (((word ^ (ONES * one)) - ONES) | ((word ^ (ONES * other)) - ONES)) & ~(word | LOW_BITS);
  }

  /** A mask for the bytes below an ASCII character, of which only the first match is true. */
  public static long firstBelow(long word, int limit) {
    return (word - ONES * limit) & ~(word | LOW_BITS);
  }

  /** Which byte of its word a mask's first match is; 8 if there is none. */
  public static int first(long mask) {
    return Long.numberOfTrailingZeros(mask) >>> 3;
  }

  private static long padded(ByteBuffer text, int index) {
    long word = ONES * ' ';
    for (int at = text.limit() - 1; at >= index; at--) {
      word = word << 8 | (text.get(at) & 0xff);
    }
    return word;
  }
}
