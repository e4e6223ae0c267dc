package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** All the bytes of a file, from a cursor on. Closing it closes the cursor and the file. */
final class StoredFile implements EntryData {
  private final Input input;
  private final Cursor cursor;
  private final ByteRuns runs;

  StoredFile(Input input, Cursor cursor) {
    this.input = input;
    this.cursor = cursor;
    this.runs = cursor.runs(-1);
  }

  String name() {
    return input.name();
  }

  long position() {
    return cursor.position();
  }

  /** The next bytes, without moving. */
  byte[] head() throws IOException {
    return cursor.peek(1024);
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    return runs.next();
  }

  @Override
  public CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(name(), position(), problem);
  }

  @Override
  public void close() throws IOException {
    cursor.close();
    input.close();
  }
}
