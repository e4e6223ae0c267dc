package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** All the bytes of a file, from a cursor on. Closing it closes the cursor and the file. */
public record StoredFile(Input input, Cursor cursor) implements EntryData {
  @Override
  public @Nullable ByteBuffer next() throws IOException {
    return cursor.nextRun(Long.MAX_VALUE);
  }

  @Override
  public CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(input.name(), cursor.position(), problem);
  }

  @Override
  public void close() throws IOException {
    cursor.close();
    input.close();
  }
}
