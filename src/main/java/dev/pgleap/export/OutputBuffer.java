package dev.pgleap.export;

import dev.pgleap.rows.CopyField;
import dev.pgleap.sql.Words;
import java.io.IOException;
import java.io.OutputStream;

/** A BufferedOutputStream without its lock, which would cost more than copying a short field. */
final class OutputBuffer {
  /** The most that one {@link #put(byte[], int)} may add. */
  static final int MAX_PIECE = 64 << 10;

  private final OutputStream out;
  private final byte[] bytes = new byte[4 * MAX_PIECE];
  private int size;

  OutputBuffer(OutputStream out) {
    this.out = out;
  }

  void put(char ascii) throws IOException {
    reserve(1);
    bytes[size++] = (byte) ascii;
  }

  void put(byte[] piece, int length) throws IOException {
    reserve(length);
    System.arraycopy(piece, 0, bytes, size, length);
    size += length;
  }

  /** Adds a field and returns true if it is short, has no escape and lacks two characters. */
  boolean putIfFreeOf(char one, char other, CopyField field) throws IOException {
    int length = field.storedLength();
    if (length > MAX_PIECE) {
      return false;
    }
    reserve(length + Long.BYTES);
    boolean copied = field.copyIfFreeOf(one, other, bytes, size);
    size += copied ? length : 0;
    return copied;
  }

  /** Adds a piece with each double quote in it doubled. Its array holds whole words. */
  void putDoublingQuotes(byte[] piece, int length) throws IOException {
    reserve(2 * length + 2 * Long.BYTES);
    int doubled = 0;
    for (int at = 0; at < length; at += Long.BYTES) {
      long word = Words.at(piece, at);
      Words.put(bytes, size + at + doubled, word);
      for (long quotes = Words.matches(word, '"'); quotes != 0; quotes &= quotes - 1) {
        // Writing the word again from its quote on, one place later, repeats the quote.
        int quote = Words.first(quotes);
        doubled += at + quote < length ? 1 : 0;
        Words.put(bytes, size + at + quote + doubled, word >>> (8 * quote));
      }
    }
    size += length + doubled;
  }

  void flush() throws IOException {
    reserve(bytes.length);
    out.flush();
  }

  private void reserve(int room) throws IOException {
    if (room > bytes.length - size) {
      out.write(bytes, 0, size);
      size = 0;
    }
  }
}
