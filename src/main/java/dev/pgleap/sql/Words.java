package dev.pgleap.sql;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Searches text eight bytes at a time, which is what lets row scanning keep up with decoding. */
public final class Words {
  private static final long ONES = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

  private Words() {}

  /** The eight bytes at an index, the first one lowest, with spaces in place of any past the end. */
  public static long at(ByteBuffer text, int index, int end) {
    if (index <= text.limit() - Long.BYTES) {
      long word = text.getLong(index);
      word = text.order() == ByteOrder.LITTLE_ENDIAN ? word : Long.reverseBytes(word);
      if (end - index >= Long.BYTES) {
        return word;
      }
      long beyond = -1L << (8 * (end - index));
      return (word & ~beyond) | (ONES * ' ' & beyond);
    }
    long word = ONES * ' ';
    for (int at = end - 1; at >= index; at--) {
      word = word << 8 | (text.get(at) & 0xff);
    }
    return word;
  }

  /** A mask with the top bit set in exactly those bytes of the word that equal an ASCII char. */
  public static long matches(long word, char wanted) {
    long difference = word ^ (ONES * wanted);
    return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
  }

  /** Which byte of its word a mask's first match is. */
  public static int first(long mask) {
    return Long.numberOfTrailingZeros(mask) >>> 3;
  }
}
