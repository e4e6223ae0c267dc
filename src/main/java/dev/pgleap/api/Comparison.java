package dev.pgleap.api;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an archive, the first side, differs from another or from a database, the second. Rows and
 * large objects wait in temporary files until it is closed. Only pgleap implements this interface.
 */
public interface Comparison extends Closeable {
  /** What became of something on the way from the first side to the second. */
  enum Change {
    /** Only the second side has it. */
    ADDED,
    /** Only the first side has it. */
    REMOVED,
    /** Both have it, but not alike. */
    CHANGED
  }

  /**
   * A column of a row, or a property of an object.
   *
   * @param name the column's name, or such as {@code definition} or {@code owner}
   * @param first the text on the first side; null for NULL, or if there is none
   * @param second the same for the second side
   */
  record Value(String name, @Nullable String first, @Nullable String second) {}

  /**
   * An object, sequence value, large object or row that differs.
   *
   * @param change whether it was added, removed or changed
   * @param type as a listing spells it, such as {@code INDEX}; or {@code ROW}
   * @param name of a row, its key as in {@code id=7}, which is empty if the table has none
   * @param values what has changed; of an added or removed row, all its columns
   */
  record Difference(Change change, String type, String name, List<Value> values) {}

  /**
   * One side's rows of a table.
   *
   * @param count how many there are
   * @param digest 32 hex digits that depend on the rows, but not on their order
   */
  record Rows(long count, String digest) {}

  /**
   * A table's rows on both sides, with those of its partitions.
   *
   * @param name qualified and quoted as in SQL
   * @param equal whether the table is on both sides, with the same columns and rows
   * @param first null if that side lacks the table, or was dumped without its rows
   * @param second the same for the second side
   * @param unsharedColumns those whose values only one side has, and that the digests leave out
   */
  record Table(
      String name,
      boolean equal,
      @Nullable Rows first,
      @Nullable Rows second,
      List<String> unsharedColumns) {}

  /** Takes differences one at a time. */
  @FunctionalInterface
  interface Visitor {
    /**
     * Takes the next one.
     *
     * @param difference a row or a large object
     * @throws IOException to stop
     */
    void visit(Difference difference) throws IOException;
  }

  /** {@return whether nothing that was compared differs} */
  boolean equal();

  /** {@return the definitions that differ, by name} */
  List<Difference> objects();

  /** {@return the sequences whose values differ, by name} */
  List<Difference> sequences();

  /** {@return all compared tables, equal or not, by name} */
  List<Table> tables();

  /**
   * Goes through the large objects that differ, by OID.
   *
   * @param visitor takes them
   * @throws IOException if a temporary file or the visitor fails
   */
  void largeObjects(Visitor visitor) throws IOException;

  /**
   * Goes through a table's rows that differ, by key. Rows are kept only if the selection names
   * tables; otherwise this finds none.
   *
   * @param table one of {@link #tables}
   * @param visitor takes them
   * @throws IOException if a temporary file or the visitor fails
   */
  void rows(Table table, Visitor visitor) throws IOException;
}
