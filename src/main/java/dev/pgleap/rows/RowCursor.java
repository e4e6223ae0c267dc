package dev.pgleap.rows;

import dev.pgleap.sql.Words;
import java.nio.ByteBuffer;

/** Steps through a run of COPY rows from {@link WholeRows}, and finds each row's fields. */
public final class RowCursor {
  private final CopyField field = new CopyField();

  /** The index of the tab or line feed before each field of the current row, and after the last. */
  private final int[] borders;

  private ByteBuffer run = ByteBuffer.allocate(0);

  public RowCursor(int columns) {
    borders = new int[Math.max(1, columns) + 1];
  }

  /** Moves to just before the first row of another run. */
  public void start(ByteBuffer wholeRows) {
    run = wholeRows;
  }

  /** Moves to the next row; false at the end of the run. */
  public boolean next() {
    ByteBuffer text = run;
    if (!text.hasRemaining()) {
      return false;
    }
    int[] found = borders;
    int count = 0;
    found[count++] = text.position() - 1;
    for (int at = text.position(); count < found.length; at += Long.BYTES) {
      long word = Words.at(text, at);
      long marks = Words.matches(word, '\t') | Words.matches(word, '\n');
      for (; marks != 0 && count < found.length; marks &= marks - 1) {
        found[count++] = at + Words.first(marks);
      }
    }
    text.position(found[count - 1] + 1);
    return true;
  }

  /** Where in the run a field of the current row starts. */
  public int start(int index) {
    return borders[index] + 1;
  }

  /** Where in the run a field of the current row ends. */
  public int end(int index) {
    return borders[index + 1];
  }

  /** The size of the current row, without its line feed. */
  public int length() {
    return borders[borders.length - 1] - borders[0] - 1;
  }

  /** A field of the current row, counting from 0. Each call reuses the same view. */
  public CopyField field(int index) {
    return field.view(run, borders[index] + 1, borders[index + 1]);
  }
}
