package dev.pgleap.compare;

import dev.pgleap.rows.RowCursor;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites COPY rows so that equal rows are equal bytes: the shared columns in one order, values in
 * their usual spelling, and a digest in place of a long value.
 */
final class CanonicalRows {
  private static final int LONG_VALUE = 16 << 10;
  private static final int SHOWN_BYTES = 40;

  /** Respelling needs the value in the heap, several times over. */
  private static final int MAX_RESPELLED = 4 << 20;

  private final int[] places;
  private final @Nullable ValueSpelling[] spellings;
  private final int[] spelledColumns;
  private final boolean inOrder;
  private final RowCursor cursor;
  private final RowSet.Writer out;
  private byte[] row = new byte[LONG_VALUE];
  private int length;

  CanonicalRows(
      List<String> fields,
      List<String> columns,
      Map<String, ValueSpelling> spellingByColumn,
      RowSet.Writer out) {
    this.out = out;
    places = columns.stream().mapToInt(fields::indexOf).toArray();
    spellings = columns.stream().map(spellingByColumn::get).toArray(ValueSpelling[]::new);
    spelledColumns =
        IntStream.range(0, places.length).filter(at -> spellings[at] != null).toArray();
    inOrder = fields.equals(columns);
    cursor = new RowCursor(fields.size());
  }

  void add(ByteBuffer wholeRows) throws IOException {
    cursor.start(wholeRows);
    for (int start = wholeRows.position(); cursor.next(); start = wholeRows.position()) {
      length = wholeRows.position() - 1 - start;
      if (inOrder && length <= LONG_VALUE && isUsual(wholeRows)) {
        wholeRows.get(start, row, 0, length);
      } else {
        rewrite(wholeRows);
      }
      out.add(row, length);
    }
  }

  private boolean isUsual(ByteBuffer text) {
    for (int column : spelledColumns) {
      if (!Objects.requireNonNull(spellings[column])
          .isUsual(text, cursor.start(column), cursor.end(column))) {
        return false;
      }
    }
    return true;
  }

  private void rewrite(ByteBuffer text) {
    length = 0;
    for (int column = 0; column < places.length; column++) {
      if (column > 0) {
        reserve(1);
        row[length++] = '\t';
      }
      int start = cursor.start(places[column]);
      int end = cursor.end(places[column]);
      ValueSpelling spelling = spellings[column];
      if (spelling == null || end - start > MAX_RESPELLED || spelling.isUsual(text, start, end)) {
        appendValue(text, start, end - start);
      } else {
        byte[] stored = new byte[end - start];
        text.get(start, stored);
        ByteBuffer usual = bytesOf(spelling.usual(new String(stored, Encoding.RAW)));
        appendValue(usual, 0, usual.limit());
      }
    }
  }

  private void appendValue(ByteBuffer text, int start, int size) {
    if (size <= LONG_VALUE) {
      append(text, start, size);
      return;
    }
    ContentsDigest digest = new ContentsDigest();
    digest.add(text.slice(start, size));
    append(text, start, SHOWN_BYTES);
    ByteBuffer rest =
        bytesOf("... (" + size + " bytes as COPY text, SHA-256 " + digest.hex() + ')');
    append(rest, 0, rest.limit());
  }

  private void append(ByteBuffer text, int start, int size) {
    reserve(size);
    text.get(start, row, length, size);
    length += size;
  }

  private void reserve(int more) {
    if (length + more > row.length) {
      row = Arrays.copyOf(row, 2 * (length + more));
    }
  }

  private static ByteBuffer bytesOf(String raw) {
    return ByteBuffer.wrap(raw.getBytes(Encoding.RAW));
  }
}
