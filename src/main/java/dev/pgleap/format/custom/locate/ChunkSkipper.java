package dev.pgleap.format.custom.locate;

import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Follows chunk headers without looking at the data. It pauses only at a chunk's header. */
final class ChunkSkipper {
  private final Framing framing;
  private final Cursor cursor;
  private final SkipStrategy skip;
  private long chunks;

  ChunkSkipper(Framing framing, Cursor cursor, SkipStrategy skip) {
    this.framing = framing;
    this.cursor = cursor;
    this.skip = skip;
  }

  /** How many chunks have been crossed. */
  long chunks() {
    return chunks;
  }

  /** Reads a block's header; false if the block ends there, having no large object in it. */
  boolean enter(int block) throws IOException {
    framing.readHeader(cursor, block);
    return !framing.largeObjects(block) || framing.readInt(cursor, block) != 0;
  }

  /** Goes past the end of the block (true), or to its first chunk header from {@code stop} on. */
  boolean crossBlock(int block, boolean largeObjects, long stop) throws IOException {
    while (crossStream(block, stop)) {
      if (!largeObjects || framing.readInt(cursor, block) == 0) {
        return true;
      }
    }
    return false;
  }

  /** Goes past the end of the stream (true), or to its first chunk header from {@code stop} on. */
  boolean crossStream(int block, long stop) throws IOException {
    while (true) {
      if (framing.standard() && cursor.position() < stop) {
        crossBufferedChunks(cursor.window(), stop - cursor.position());
      }
      long header = cursor.position();
      if (header >= stop) {
        return false;
      }
      int length = framing.readLength(cursor, block);
      if (length == 0) {
        return true;
      }
      chunks++;
      long next = cursor.position() + length;
      cursor.moveTo(next, cursor.holds(next) ? SkipStrategy.Move.READ : skip.choose(length));
      if (!cursor.window().hasRemaining()) {
        throw framing.truncated(header, block);
      }
    }
  }

  /** The hot loop of a walk over small chunks. */
  private void crossBufferedChunks(ByteBuffer window, long distance) {
    int at = window.position();
    int lastHeader = window.limit() - Framing.INT_BYTES;
    int stop = (int) Math.min(lastHeader, at + Math.min(distance, lastHeader));
    int crossed = 0;
    while (at < stop && window.get(at) == 0) {
      int length = window.getInt(at + 1);
      if (length <= 0 || length > lastHeader - at) {
        break;
      }
      at += Framing.INT_BYTES + length;
      crossed++;
    }
    window.position(at);
    chunks += crossed;
  }
}
