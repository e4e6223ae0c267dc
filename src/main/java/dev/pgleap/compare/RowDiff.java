package dev.pgleap.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.Comparison;
import dev.pgleap.api.Comparison.Change;
import dev.pgleap.api.Comparison.Difference;
import dev.pgleap.api.Comparison.Value;
import dev.pgleap.progress.Stop;
import dev.pgleap.rows.CopyField;
import dev.pgleap.sql.Encoding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that differ. Both sides' rows are sorted together as records of key, row and side,
 * each ended by a NUL. Equal rows then cancel out, and what is left of one key is a change.
 */
final class RowDiff {
  private final List<String> columns;
  private final int[] key;
  private final Encoding encoding;
  private final Comparison.Visitor visitor;

  /** The record that is being counted, and how much more often the second side has it. */
  private byte @Nullable [] current;

  private long surplus;

  /** A row of one side, which waits for one of the other side with the same key. */
  private byte @Nullable [] unmatched;

  /** Takes raw names; with no key, rows are only added or removed. */
  RowDiff(List<String> columns, List<String> key, Encoding encoding, Comparison.Visitor visitor) {
    this.columns = columns.stream().map(encoding::display).toList();
    this.key = key.stream().mapToInt(columns::indexOf).toArray();
    this.encoding = encoding;
    this.visitor = visitor;
  }

  void run(List<RowSet> sides, Stop stop) throws IOException {
    try (RecordSorter sorter = new RecordSorter(RecordSorter.RUN_BYTES, stop)) {
      for (int side = 0; side < sides.size(); side++) {
        RecordFile.Reader rows = sides.get(side).reader();
        for (byte[] row; (row = rows.next()) != null; ) {
          sorter.add(recordOf(row, side));
        }
      }
      sorter.drain(this::count);
    }
    passSurplus();
    reportUnmatched();
  }

  private byte[] recordOf(byte[] row, int side) {
    ByteArrayOutputStream record = new ByteArrayOutputStream(row.length + 32);
    for (int column : key) {
      int start = 0;
      for (int passed = 0; passed < column; passed++) {
        start = fieldEnd(row, start) + 1;
      }
      int end = fieldEnd(row, start);
      int digits = 0;
      while (start + digits < end && Character.isDigit(row[start + digits])) {
        digits++;
      }
      // Whole numbers come in their order, before all text.
      record.write(start + digits == end ? Math.min(digits + 1, 0xfe) : 0xff);
      record.write(row, start, end - start);
      record.write('\t');
    }
    record.write(0);
    record.writeBytes(row);
    record.write(0);
    record.write(side);
    return record.toByteArray();
  }

  private void count(byte[] record) throws IOException {
    if (current != null
        && !Arrays.equals(current, 0, current.length - 1, record, 0, record.length - 1)) {
      passSurplus();
    }
    current = record;
    surplus += isSecond(record) ? 1 : -1;
  }

  private void passSurplus() throws IOException {
    for (; current != null && surplus != 0; surplus -= Long.signum(surplus)) {
      byte[] record = current.clone();
      record[record.length - 1] = (byte) (surplus > 0 ? 1 : 0);
      byte[] other = unmatched;
      if (other != null
          && key.length > 0
          && isSecond(other) != isSecond(record)
          && Arrays.equals(other, 0, keyEnd(other), record, 0, keyEnd(record))) {
        unmatched = null;
        report(isSecond(record) ? other : record, isSecond(record) ? record : other);
      } else {
        reportUnmatched();
        unmatched = record;
      }
    }
  }

  private void reportUnmatched() throws IOException {
    byte[] record = unmatched;
    unmatched = null;
    if (record != null) {
      report(isSecond(record) ? null : record, isSecond(record) ? record : null);
    }
  }

  private void report(byte @Nullable [] first, byte @Nullable [] second) throws IOException {
    List<String> was = first == null ? null : fieldsOf(first);
    List<String> is = second == null ? null : fieldsOf(second);
    List<Value> values = new ArrayList<>();
    for (int at = 0; at < columns.size(); at++) {
      if (was == null || is == null || !was.get(at).equals(is.get(at))) {
        values.add(new Value(columns.get(at), valueOf(was, at), valueOf(is, at)));
      }
    }
    List<String> either = was == null ? is : was;
    String name =
        Arrays.stream(key)
            .mapToObj(at -> columns.get(at) + '=' + Objects.toString(valueOf(either, at), "NULL"))
            .collect(Collectors.joining(", "));
    Change change = was == null ? Change.ADDED : is == null ? Change.REMOVED : Change.CHANGED;
    visitor.visit(new Difference(change, "ROW", name, values));
  }

  private @Nullable String valueOf(@Nullable List<String> fields, int column) {
    if (fields == null) {
      return null;
    }
    // In some encodings a character's second byte looks like a backslash, so decoding comes first.
    byte[] utf8 = encoding.display(fields.get(column)).getBytes(UTF_8);
    CopyField field =
        new CopyField().view(ByteBuffer.wrap(utf8).order(ByteOrder.LITTLE_ENDIAN), 0, utf8.length);
    byte[] value = new byte[utf8.length];
    return field.isNull() ? null : new String(value, 0, field.read(value, 0, value.length), UTF_8);
  }

  private List<String> fieldsOf(byte[] record) {
    int start = keyEnd(record) + 1;
    return List.of(
        new String(record, start, record.length - 2 - start, Encoding.RAW)
            .split("\t", columns.size()));
  }

  private static boolean isSecond(byte[] record) {
    return record[record.length - 1] == 1;
  }

  private static int keyEnd(byte[] record) {
    int end = 0;
    while (record[end] != 0) {
      end++;
    }
    return end;
  }

  private static int fieldEnd(byte[] row, int start) {
    int end = start;
    while (end < row.length && row[end] != '\t') {
      end++;
    }
    return end;
  }
}
