package dev.pgleap.format.plain.script;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Finds the lines that may end a table's rows. Reaching one table means searching all rows before
 * it, so this takes a form that the JVM turns into vector code. For one thread at a time.
 */
final class EndMarkerSearch {
  private static final int BLOCK = 4096;
  private static final byte[] NO_PAIRS = new byte[BLOCK];

  private final byte[] pairs = new byte[BLOCK];

  /** A second copy, one byte on: JDK 17 vectorises only a loop whose indexes are all equal. */
  private final byte[] followers = new byte[BLOCK];

  /** The start of a later line that may be the end marker, or else the window's limit. */
  int nextCandidate(ByteBuffer window) {
    int last = window.limit() - 1;
    for (int start = window.position() + 1; start < last; start += BLOCK) {
      int count = Math.min(BLOCK, last - start);
      window.get(start, pairs, 0, count).get(start + 1, followers, 0, count);
      markBackslashAndDot(pairs, followers, count);
      for (int at = 0, gap;
          (gap = Arrays.mismatch(pairs, at, count, NO_PAIRS, at, count)) >= 0;
          at += gap + 1) {
        if (window.get(start + at + gap - 1) == '\n') {
          return start + at + gap;
        }
      }
    }
    boolean dotMayFollow =
        last > window.position() && window.get(last - 1) == '\n' && window.get(last) == '\\';
    return dotMayFollow ? last : window.limit();
  }

  /** Makes all other bytes 0. */
  private static void markBackslashAndDot(byte[] text, byte[] followers, int count) {
    for (int at = 0; at < count; at++) {
      int difference = (text[at] ^ '\\') | (followers[at] ^ '.');
      text[at] = (byte) ((difference - 1) & ~difference & -128);
    }
  }
}
