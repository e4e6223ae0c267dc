package dev.pgleap.sql;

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

  /** Points this view at the start of another field. */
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
    int filled = 0;
    while (filled < length && at < end) {
      int plain = plainLength(Math.min(length - filled, end - at));
      filled += readStored(target, offset + filled, plain);
      if (filled < length && at < end) {
        target[offset + filled++] = (byte) read();
      }
    }
    return filled;
  }

  private int plainLength(int most) {
    for (int length = 0; length < most; length += Long.BYTES) {
      long backslashes = Words.matches(Words.at(text, at + length, at + most), '\\');
      if (backslashes != 0) {
        return length + Words.first(backslashes);
      }
    }
    return most;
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
