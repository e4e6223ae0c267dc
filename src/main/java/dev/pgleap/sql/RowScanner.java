package dev.pgleap.sql;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Follows a table's stored text across buffers, to find where rows end and check their shape. */
public interface RowScanner {
  /**
   * Scans from the buffer's position to its limit, or to the first problem, and moves neither.
   *
   * @return the index just past the last sound row that ends in this buffer, or -1 if none does
   */
  int scan(ByteBuffer text);

  /** Sound rows so far. An INSERT statement counts as one. */
  long rows();

  /** What is wrong with the row after the sound ones; once there is a problem, stop scanning. */
  @Nullable String problem();

  /** Whether the text so far may be all of it. */
  boolean complete();

  /** What pg_dump writes after the last row. */
  String ending();
}
