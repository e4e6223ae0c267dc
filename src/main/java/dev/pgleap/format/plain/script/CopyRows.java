package dev.pgleap.format.plain.script;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.Cursor;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The lines between a COPY statement and its end marker, as they are in the file. */
public final class CopyRows implements ByteRuns {
  private final Cursor cursor;
  private final String file;
  private final EndMarkerSearch search;
  private boolean atLineStart = true;
  private boolean marked;

  CopyRows(Cursor cursor, String file, EndMarkerSearch search) {
    this.search = search;
    this.file = file;
    this.cursor = cursor;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (marked || (atLineStart && passesEndMarker())) {
      return null;
    }
    ByteBuffer window = cursor.window();
    ByteBuffer run = cursor.nextRun(search.nextCandidate(window) - window.position());
    atLineStart = run != null && run.get(run.limit() - 1) == '\n';
    return run;
  }

  /** Whether the end marker has been read; if the rows stop without it, the file is cut short. */
  public boolean isWhole() {
    return marked;
  }

  /** Goes on where an index says that the rows end. False if no end marker is there. */
  public boolean leapTo(long end) throws IOException {
    long start = cursor.position();
    cursor.moveTo(end - 1);
    if (cursor.read() != '\n' || !passesEndMarker()) {
      cursor.moveTo(start);
    }
    return marked;
  }

  private boolean passesEndMarker() throws IOException {
    ByteBuffer window = cursor.window();
    if (window.hasRemaining() && window.get(window.position()) == '\\') {
      String line = new String(cursor.peek(4), Encoding.RAW);
      marked = line.startsWith("\\.\n") || line.equals("\\.\r\n") || line.equals("\\.");
      if (!marked && line.startsWith("\\.")) {
        throw new CorruptArchiveException(
            file,
            cursor.position(),
            "spaces or other text follow the end marker of a table's rows, so the rows may have got"
                + " them too");
      }
      cursor.moveTo(cursor.position() + (marked ? 2 : 0));
    }
    return marked;
  }

  @Override
  public void close() {}
}
