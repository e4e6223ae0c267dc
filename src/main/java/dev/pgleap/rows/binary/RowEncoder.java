package dev.pgleap.rows.binary;

import dev.pgleap.rows.value.ValueText;
import dev.pgleap.sql.Words;
import java.util.List;

/**
 * Converts rows of one table. The text must be in an encoding where no character has a backslash as
 * a later byte. For one thread at a time.
 */
public final class RowEncoder {
  /** How many bytes the text's array must have beyond its last row, since it is read by words. */
  public static final int PADDING = Long.BYTES;

  private static final int REFUSED = -1;

  private final ValueEncoder[] columns;
  private final CommonValues[] commonValues;
  private final ValueText value = new ValueText();
  private byte[] unescaped = new byte[0];

  public RowEncoder(List<ColumnType> types, int serverVersion) {
    columns =
        types.stream()
            .map(type -> ValueEncoder.of(type, serverVersion))
            .toArray(ValueEncoder[]::new);
    commonValues = types.stream().map(CommonValues::new).toArray(CommonValues[]::new);
  }

  /**
   * Appends the row that starts at the position, and whose line feed must be in the array.
   *
   * @return where the next row starts; or -1, with nothing appended, if this one must go as text
   */
  public int encode(byte[] text, int start, BinaryRows out) {
    int sizeBefore = out.size();
    out.putShort(columns.length);
    int at = start;
    for (int column = 0; column < columns.length; column++) {
      int end = commonValues[column].encode(text, at, out);
      if (end == CommonValues.UNCOMMON) {
        end = encodeField(text, at, columns[column], out);
      }
      if (end == REFUSED || text[end] != (column + 1 < columns.length ? '\t' : '\n')) {
        out.truncate(sizeBefore);
        return REFUSED;
      }
      at = end + 1;
    }
    return at;
  }

  /** Returns where the field ends. */
  private int encodeField(byte[] text, int start, ValueEncoder column, BinaryRows out) {
    int end = nextSpecial(text, start);
    if (end == start && text[end] == '\\' && text[end + 1] == 'N') {
      column.write(null, out);
      return end + 2;
    }
    if (text[end] == '\t' || text[end] == '\n') {
      value.view(text, start, end);
    } else {
      end = unescape(text, start, end);
    }
    return end != REFUSED && column.write(value, out) ? end : REFUSED;
  }

  /** Points {@link #value} at the field without its escapes, and returns where the field ends. */
  private int unescape(byte[] text, int start, int firstSpecial) {
    if (unescaped.length < text.length) {
      unescaped = new byte[text.length];
    }
    int length = 0;
    int from = start;
    for (int special = firstSpecial; ; special = nextSpecial(text, from)) {
      System.arraycopy(text, from, unescaped, length, special - from);
      length += special - from;
      int found = text[special];
      if (found == '\t' || found == '\n') {
        value.view(unescaped, 0, length);
        return special;
      }
      int meant = found == '\\' ? meaningOf(text[special + 1]) : found;
      if (meant == 0 || found == '\r') {
        return REFUSED;
      }
      unescaped[length++] = (byte) meant;
      from = special + (found == '\\' ? 2 : 1);
    }
  }

  /** Zero for any escape but those that the server writes. */
  private static int meaningOf(byte escaped) {
    return switch (escaped) {
      case '\\' -> '\\';
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0b;
      default -> 0;
    };
  }

  /** The next backslash, or byte up to the carriage return. Only a word's first match is exact. */
  static int nextSpecial(byte[] text, int from) {
    for (int at = from; ; at += Long.BYTES) {
      long word = Words.at(text, at);
      long found = Words.firstBelow(word, '\r' + 1) | Words.matches(word, '\\');
      if (found != 0) {
        return at + Words.first(found);
      }
    }
  }
}
