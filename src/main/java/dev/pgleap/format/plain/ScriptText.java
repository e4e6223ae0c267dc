package dev.pgleap.format.plain;

import dev.pgleap.format.plain.entries.DataStore;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.Cursor;
import dev.pgleap.toc.DataLocation.Range;
import java.io.Closeable;
import java.io.IOException;

/** Where the data of a script is read again, after the parser has passed it. */
interface ScriptText extends DataStore, Closeable {
  /** A cursor at the range's start, which goes back to {@link #giveBack}. */
  Cursor borrow(Range range) throws IOException;

  default void giveBack(Cursor cursor) throws IOException {
    cursor.close();
  }

  /** The rows that follow a range, where the parser paused inside them. */
  default ByteRuns restOf(Range range) throws IOException {
    return ByteRuns.NONE;
  }
}
