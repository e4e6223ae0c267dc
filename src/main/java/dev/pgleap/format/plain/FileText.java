package dev.pgleap.format.plain;

import dev.pgleap.format.plain.script.CopyRows;
import dev.pgleap.format.plain.script.ScriptItem;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A script whose data stays where it is, and is read by position. */
class FileText implements ScriptText {
  private final Input input;
  private final Cursor parsed;
  private final Map<Long, Long> indexed;
  private final Map<Long, Long> found = new TreeMap<>();

  /** Takes the parser's cursor, and from an index the end of each table's rows by their start. */
  FileText(Input input, Cursor parsed, Map<Long, Long> indexed) {
    this.input = input;
    this.parsed = parsed;
    this.indexed = indexed;
  }

  /** What an index of the script holds. */
  final Map<Long, Long> rowEnds() {
    return found;
  }

  @Override
  public final Range take(CopyRows rows) throws IOException {
    long start = parsed.position();
    long end = indexed.getOrDefault(start, start);
    if (end == start || !rows.leapTo(end)) {
      end = start;
      for (ByteBuffer run; (run = rows.next()) != null; ) {
        end += run.remaining();
      }
    }
    found.put(start, end);
    return new Range(start, end, rows.isWhole(), start);
  }

  @Override
  public final Range take(ScriptItem.Statement statement, @Nullable Range earlier) {
    long start = earlier == null ? statement.start() : earlier.start();
    return new Range(start, statement.end(), true, start);
  }

  @Override
  public final boolean isFull() {
    return false;
  }

  @Override
  public Cursor borrow(Range range) throws IOException {
    Cursor cursor = input.cursor(range.start());
    cursor.wantUpTo(range.end());
    return cursor;
  }

  @Override
  public void close() throws IOException {}
}
