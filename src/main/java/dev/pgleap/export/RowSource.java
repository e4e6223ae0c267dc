package dev.pgleap.export;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.rows.WholeRows;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a {@link TableReader} gets its rows: one part after another. */
interface RowSource extends Closeable {
  /**
   * The text of a plain table, of one partition, or of a stretch of either.
   *
   * @param name whose rows these are, for messages
   * @param width the number of fields in each row
   * @param places for each of the table's columns its field, or -1 if these rows lack it
   */
  record Part(String name, int width, List<Integer> places, WholeRows rows) {}

  /** Opens the next part, which the caller closes; null once all have passed their checks. */
  @Nullable Part next() throws IOException;

  /** Throws if the work is to stop. */
  void check() throws IOException;

  /** Takes damage in the part that was last asked for, and throws it unless it is salvaged. */
  void damaged(CorruptArchiveException damage, long rowsBefore) throws CorruptArchiveException;
}
