package dev.pgleap.format.plain;

import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;

/**
 * A script inside a file that has to be decoded from its start. Instead of keeping the data, it
 * decodes the file again: once for each reader that is at work at the same time.
 */
final class DecodedText extends FileText {
  private static final int MOST_IDLE = 8;

  private final IOSupplier<Input> decoding;
  private final Map<Cursor, Input> inputs = new HashMap<>();
  private final List<Cursor> idle = new ArrayList<>();

  DecodedText(Input input, Cursor parsed, IOSupplier<Input> decoding) {
    super(input, parsed, Map.of());
    this.decoding = decoding;
  }

  @Override
  public Cursor borrow(Range range) throws IOException {
    Cursor cursor = nearestBefore(range.start());
    cursor.moveTo(range.start());
    return cursor;
  }

  @Override
  public synchronized void giveBack(Cursor cursor) throws IOException {
    idle.add(cursor);
    idle.sort(Comparator.comparingLong(Cursor::position));
    if (idle.size() > MOST_IDLE) {
      Cursor furthest = idle.remove(MOST_IDLE);
      try (Input unused = inputs.remove(furthest)) {
        furthest.close();
      }
    }
  }

  /** The ones further back stay for readers of earlier entries that are yet to come. */
  private synchronized Cursor nearestBefore(long position) throws IOException {
    for (int index = idle.size() - 1; index >= 0; index--) {
      if (idle.get(index).position() <= position || idle.get(index).holds(position)) {
        return idle.remove(index);
      }
    }
    Input input = decoding.get();
    Cursor cursor = input.cursor(0);
    inputs.put(cursor, input);
    return cursor;
  }

  @Override
  public synchronized void close() throws IOException {
    for (Input input : inputs.values()) {
      input.close();
    }
  }
}
