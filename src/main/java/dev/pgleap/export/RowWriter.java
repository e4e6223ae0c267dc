package dev.pgleap.export;

import java.io.IOException;

/** Writes rows in one output format. */
interface RowWriter {
  /** Writes the reader's current row. */
  void write(TableReader row) throws IOException;

  /** Ends the output. */
  void flush() throws IOException;
}
