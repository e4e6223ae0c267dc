package dev.pgleap.format.custom.locate;

import dev.pgleap.format.PipeBacklog;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Cursor;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Strips the framing from one block. A run never spans two reads, so all the bytes before any
 * damage are delivered before it is reported.
 */
final class ChunkReader implements PipeBacklog.Live {
  /** A piece this long is lent straight from the cursor; shorter ones are copied together. */
  private static final int WORTH_LENDING = 16 << 10;

  /** Hears of the reading. A pipe counts bytes in its backlog, and keeps its one cursor. */
  interface Owner {
    default void consumed(long bytes) {}

    /** The cursor is just past the block, whose last check this is. */
    void ended(int block, Cursor cursor) throws IOException;

    default void released(Cursor cursor) {}
  }

  private final Framing framing;
  private final int block;
  private final Cursor cursor;
  private final long limit;
  private final BufferPool buffers;
  private final Owner owner;
  private @Nullable ByteBuffer joined;
  private long position;
  private int leftInChunk;
  private boolean inStream;
  private boolean ended;
  private boolean closed;

  /** Reads from a cursor just past the header at {@code start}; no chunk may cross the limit. */
  ChunkReader(
      Framing framing,
      int block,
      Cursor cursor,
      long start,
      long limit,
      BufferPool buffers,
      Owner owner) {
    this.framing = framing;
    this.block = block;
    this.cursor = cursor;
    this.limit = limit;
    this.buffers = buffers;
    this.owner = owner;
    position = start;
    inStream = !framing.largeObjects(block);
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (inStream && leftInChunk == 0) {
      long header = cursor.position();
      int length = framing.readLength(cursor, block);
      if (cursor.position() + length > limit) {
        throw framing.overrun(header, block);
      }
      leftInChunk = length;
      inStream = length > 0;
      if (!inStream && !framing.largeObjects(block)) {
        end();
      }
    }
    ByteBuffer run = inStream ? nextRun() : null;
    account();
    return run;
  }

  @Override
  public long nextOid() throws IOException {
    while (inStream) {
      next();
    }
    if (ended) {
      return 0;
    }
    long oid = Integer.toUnsignedLong(framing.readInt(cursor, block));
    inStream = oid != 0;
    if (!inStream) {
      end();
    }
    account();
    return oid;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public boolean inStream() {
    return inStream;
  }

  @Override
  public boolean ended() {
    return ended;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      ended = true;
      inStream = false;
      if (joined != null) {
        buffers.give(joined);
      }
      owner.released(cursor);
    }
  }

  private ByteBuffer nextRun() throws IOException {
    ByteBuffer window = cursor.window();
    int start = window.position();
    int count = Math.min(leftInChunk, window.remaining());
    if (count == 0) {
      throw framing.truncated(cursor.position(), block);
    }
    leftInChunk -= count;
    window.position(start + count);
    if (count >= WORTH_LENDING || !framing.standard()) {
      return window.slice(start, count);
    }
    if (joined == null) {
      joined = buffers.take();
    }
    joined.clear().put(0, window, start, count);
    return joined.limit(leftInChunk > 0 ? count : joinWholeChunks(window, joined, count));
  }

  /** The hot loop of an uncompressed archive, which has a chunk per row. Returns the new fill. */
  private int joinWholeChunks(ByteBuffer window, ByteBuffer into, int filled) {
    int at = window.position();
    long room = Math.min(into.capacity() - filled, limit - cursor.position());
    int lastHeader = (int) Math.min(window.limit(), at + room) - Framing.INT_BYTES;
    int fill = filled;
    while (at < lastHeader && window.get(at) == 0) {
      int length = window.getInt(at + 1);
      if (length <= 0 || length > lastHeader - at) {
        break;
      }
      into.put(fill, window, at + Framing.INT_BYTES, length);
      fill += length;
      at += Framing.INT_BYTES + length;
    }
    window.position(at);
    return fill;
  }

  private void end() throws IOException {
    ended = true;
    owner.ended(block, cursor);
  }

  private void account() {
    if (!closed) {
      owner.consumed(cursor.position() - position);
      position = cursor.position();
    }
  }
}
