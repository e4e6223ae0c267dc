package dev.pgleap.api;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Streams a table's rows, with values in PostgreSQL's text form. For one thread at a time. Only
 * pgleap implements this interface.
 */
public interface RowReader extends Closeable {
  /** {@return the column names; generated columns are not stored, so they are left out} */
  List<String> columns();

  /**
   * Moves to the next row. A checksum is at the end of its table, so the rows are known to be sound
   * only once this method has returned false.
   *
   * @return false after the last row
   * @throws IOException if the archive cannot be read or is damaged, and once this reader has
   *     failed or is closed
   */
  boolean next() throws IOException;

  /**
   * {@return a value of the current row, or null for SQL's NULL}
   *
   * @param column the position in {@link #columns}, from 0
   */
  @Nullable String get(int column);

  /**
   * {@return a value of the current row, or null for SQL's NULL}
   *
   * @param column one of {@link #columns}
   */
  @Nullable String get(String column);
}
