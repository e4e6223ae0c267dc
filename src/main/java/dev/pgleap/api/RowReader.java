package dev.pgleap.api;

import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Streams a table's rows, with values typed or in PostgreSQL's text form. For one thread at a time.
 * Only pgleap implements this interface.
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

  /** {@return the type of each of {@link #columns}; text if the archive lacks the definition} */
  default List<ColumnType> types() {
    return Collections.nCopies(columns().size(), ColumnType.TEXT);
  }

  /**
   * Gives a value of the current row as the class that its {@link ColumnType.Kind} names. An array
   * is a {@link List}, of lists if it has more dimensions.
   *
   * @param column the position in {@link #columns}, from 0
   * @return the value, or null for SQL's NULL
   * @throws IOException if that class cannot hold it, as for an array that does not start at 1
   */
  default @Nullable Object value(int column) throws IOException {
    return get(column);
  }

  /**
   * As {@link #value(int)}.
   *
   * @param column one of {@link #columns}
   * @return the value, or null for SQL's NULL
   * @throws IOException if its class cannot hold it
   */
  default @Nullable Object value(String column) throws IOException {
    return get(column);
  }
}
