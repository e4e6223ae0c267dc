package dev.pgleap.format.plain;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.format.plain.script.CopyRows;
import dev.pgleap.format.plain.script.ScriptItem;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.Spool;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A script in a pipe, whose data waits in a spool. With a limit, the parser pauses when the spool
 * is full, and the rest of the table that it is in comes straight from the pipe.
 */
final class PipedText implements ScriptText {
  /** The limit under which no data is kept. */
  static final long NOTHING = 0;

  private final Input pipe;
  private final Cursor parsed;
  private @Nullable Spool spool;
  private @Nullable Input spooled;
  private long size;
  private long limit = Long.MAX_VALUE;

  /** The rows that the parser paused in, with their part in the spool. */
  private @Nullable CopyRows paused;

  private @Nullable Range pausedHead;
  private boolean restWasOpened;

  PipedText(Input pipe, Cursor parsed) {
    this.pipe = pipe;
    this.parsed = parsed;
  }

  /** Forgets the data so far, and says how many bytes to keep of what follows. */
  synchronized void restart(long newLimit) throws IOException {
    while (paused != null && paused.next() != null) {
      // Rows that nobody wanted.
    }
    paused = null;
    restWasOpened = false;
    if (spool != null) {
      spool.clear();
    }
    spooled = null;
    size = 0;
    limit = newLimit;
  }

  /** Refuses all data from now on, and gives that refusal. */
  synchronized PgleapException giveUp() {
    limit = NOTHING;
    return gonePast();
  }

  @Override
  public Range take(CopyRows rows) throws IOException {
    long start = size;
    long offset = parsed.position();
    for (ByteBuffer run; !isFull() && (run = rows.next()) != null; ) {
      keep(run);
    }
    Range range = new Range(start, size, isFull() || rows.isWhole(), offset);
    paused = isFull() ? rows : null;
    pausedHead = range;
    return range;
  }

  @Override
  public Range take(ScriptItem.Statement statement, @Nullable Range earlier) throws IOException {
    Range before = earlier == null ? new Range(size, size, true, statement.start()) : earlier;
    keep(ByteBuffer.wrap((statement.sql() + '\n').getBytes(Encoding.RAW)));
    return new Range(before.start(), size, true, before.offset());
  }

  @Override
  public boolean isFull() {
    return limit != NOTHING && size >= limit;
  }

  @Override
  public synchronized Cursor borrow(Range range) throws IOException {
    if (limit == NOTHING) {
      throw gonePast();
    } else if (spooled == null) {
      spooled = pipe.context().open(spool());
    }
    return spooled.cursor(range.start());
  }

  @Override
  public synchronized ByteRuns restOf(Range range) throws IOException {
    CopyRows rows = paused;
    if (rows == null || !range.equals(pausedHead)) {
      return ByteRuns.NONE;
    } else if (restWasOpened) {
      throw gonePast();
    }
    restWasOpened = true;
    return new ByteRuns() {
      @Override
      public @Nullable ByteBuffer next() throws IOException {
        ByteBuffer run = rows.next();
        if (run == null && !rows.isWhole()) {
          throw new CorruptArchiveException(
              pipe.name(), parsed.position(), "the dump is cut short");
        }
        return run;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() throws IOException {
    if (spool != null) {
      spool.close();
    }
  }

  private void keep(ByteBuffer bytes) throws IOException {
    size += bytes.remaining();
    if (limit != NOTHING) {
      spool().append(bytes);
    }
  }

  private Spool spool() throws IOException {
    spool = spool == null ? new Spool(pipe.name()) : spool;
    return spool;
  }

  private PgleapException gonePast() {
    return new PgleapException(
        pipe.name() + " cannot seek, and has gone past the data",
        "save the dump to a file and read that");
  }
}
