package dev.pgleap.api;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * Some of a table's rows, located so that another process with the same release of pgleap can read
 * them. Only pgleap implements this interface.
 */
public interface TableSplit extends Serializable {
  /** {@return the table's columns, as {@link RowReader#columns} gives them} */
  List<String> columns();

  /** {@return their types in the archive} */
  List<ColumnType> types();

  /** {@return the size of these rows as they are stored, or 0 if that is not known} */
  long storedBytes();

  /**
   * Reads the rows. Damage to them fails the reader.
   *
   * @param archive the file that the split was made from; closed with the reader, or at once if
   *     opening fails
   * @param types what to read each column as: its own type, a wider one, or text
   * @return the rows, which the caller closes
   * @throws IOException if the archive cannot be read or has changed in size
   */
  RowReader open(SeekableSource archive, List<ColumnType> types) throws IOException;
}
