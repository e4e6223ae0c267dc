package dev.pgleap.format.plain.entries;

import dev.pgleap.format.plain.script.CopyRows;
import dev.pgleap.format.plain.script.ScriptItem;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes the data that the parser comes across, and says where it can be read again. */
public interface DataStore {
  /** Takes a COPY's rows, or as many as it has room for. */
  Range take(CopyRows rows) throws IOException;

  /** Adds a statement to those of one entry, or starts them. */
  Range take(ScriptItem.Statement statement, @Nullable Range earlier) throws IOException;

  /** Whether the parser must pause until the data so far has been used. */
  boolean isFull();
}
