package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.EntryData;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Follows a table's stored text across buffers, to find where rows end and check their shape. */
public interface RowScanner {
  /** The scanner for a {@code TABLE DATA} entry. */
  static RowScanner of(Toc toc, TocEntry data) {
    return data.copyStatement().isEmpty()
        ? new InsertScanner(toc.encoding(), toc.standardStrings())
        : new CopyScanner(ColumnList.ofCopy(data.copyStatement(), toc.encoding()).size());
  }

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

  default void requireSound(EntryData text) throws CorruptArchiveException {
    String problem = problem();
    if (problem != null) {
      throw text.damaged(problem);
    }
  }

  default void requireComplete(EntryData text) throws CorruptArchiveException {
    if (!complete()) {
      throw text.damaged("the text stops inside row " + (rows() + 1));
    }
  }
}
