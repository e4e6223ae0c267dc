package dev.pgleap.rows;

import dev.pgleap.sql.Words;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * A reusable view of one field of a COPY row; reading it as a stream undoes the escapes. The text
 * must be in an encoding where no character has a backslash as a later byte.
 */
public final class CopyField extends InputStream {
  private ByteBuffer text = ByteBuffer.allocate(0);
  private int start;
  private int end;
  private int at;

  /** Points this view at the start of another field, in a little-endian buffer. */
  public CopyField view(ByteBuffer text, int start, int end) {
    this.text = text;
    this.start = start;
    this.end = end;
    this.at = start;
    return this;
  }

  public boolean isNull() {
    return end - start == 2 && text.get(start) == '\\' && text.get(start + 1) == 'N';
  }

  /** The size with escapes, which the value never exceeds. */
  public int storedLength() {
    return end - start;
  }

  public void rewind() {
    at = start;
  }

  /** Copies the next bytes with their escapes left in, and returns how many; 0 at the end. */
  public int readStored(byte[] target, int offset, int length) {
    int count = Math.min(length, end - at);
    text.get(at, target, offset, count);
    at += count;
    return count;
  }

  @Override
  public int read() {
    if (at == end) {
      return -1;
    }
    int next = text.get(at++) & 0xff;
    return next == '\\' && at < end ? unescape() : next;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (at == end && length > 0) {
      return -1;
    }
    int to = offset;
    int stop = offset + length;
    while (to < stop && at < end) {
      to = copyUnescaped(target, to, stop);
      if (to < stop && at < end) {
        target[to++] = (byte) read();
      }
    }
    return to - offset;
  }

  /** Copies words up to the next escape or the end, as far as they fit; returns the new index. */
  private int copyUnescaped(byte[] target, int offset, int stop) {
    int most = Math.min(end - at, stop - offset - Long.BYTES);
    int count = 0;
    for (; count < most; count += Long.BYTES) {
      long word = Words.at(text, at + count);
      Words.put(target, offset + count, word);
      long backslashes = Words.matches(word, '\\');
      if (backslashes != 0) {
        count += Words.first(backslashes);
        break;
      }
    }
    count = Math.min(count, end - at);
    at += count;
    return offset + count;
  }

  /**
   * Copies the whole field if it has no escape and neither of two characters, as most have not. The
   * target needs room for seven bytes more, and is scribbled on either way.
   */
  public boolean copyIfFreeOf(char one, char other, byte[] target, int offset) {
    int length = storedLength();
    for (int count = 0; count < length; count += Long.BYTES) {
      long word = Words.at(text, start + count);
      Words.put(target, offset + count, word);
      long found = Words.firstOf(word, one, other) | Words.matches(word, '\\');
      if (found != 0) {
        return count + Words.first(found) >= length;
      }
    }
    return true;
  }

  private int unescape() {
    if (digit(8) >= 0) {
      return number(8, 3);
    }
    int letter = text.get(at++) & 0xff;
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0b;
      case 'x' -> digit(16) >= 0 ? number(16, 2) : letter;
      default -> letter;
    };
  }

  private int number(int radix, int mostDigits) {
    int value = 0;
    for (int count = 0; count < mostDigits && digit(radix) >= 0; count++, at++) {
      value = value * radix + digit(radix);
    }
    return value & 0xff;
  }

  private int digit(int radix) {
    return at < end ? Character.digit(text.get(at) & 0xff, radix) : -1;
  }
}
