package dev.pgleap.format.plain;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.Block;
import dev.pgleap.io.Cursor;
import dev.pgleap.toc.DataLocation.Range;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** A part of a script, in the form that an archive stores such data in. */
abstract class RangeBlock implements Block {
  protected final Cursor cursor;
  protected final Range range;
  private final ScriptText text;
  private final String file;
  private final AtomicLong consumed;
  private long counted;
  private boolean closed;

  /** What the blocks of one session share. */
  record Source(ScriptText text, String file, AtomicLong consumed) {}

  RangeBlock(Source source, Range range) throws IOException {
    this.range = range;
    text = source.text();
    file = source.file();
    consumed = source.consumed();
    cursor = text.borrow(range);
  }

  /** How many bytes of the range are still to come. */
  protected final long remaining() {
    long done = cursor.position() - range.start();
    count(done - counted);
    counted = done;
    return range.end() - cursor.position();
  }

  protected final void count(long bytes) {
    consumed.addAndGet(bytes);
  }

  protected final CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(file, position(), problem);
  }

  @Override
  public long nextOid() throws IOException {
    return 0;
  }

  @Override
  public final long position() {
    return range.offset() + counted;
  }

  @Override
  public final void close() throws IOException {
    if (!closed) {
      closed = true;
      text.giveBack(cursor);
    }
  }
}
