package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a file's bytes by position: through the page cache, around it, or from read-ahead. */
public interface RangeReader {
  /** Reads into the buffer and returns the number of bytes, or -1 at the end. */
  int read(long position, ByteBuffer into) throws IOException;

  /** Fills the buffer, or reads up to {@code size}, the end of the file, if that comes first. */
  default void readFully(long position, ByteBuffer into, long size) throws IOException {
    long next = position;
    while (into.hasRemaining() && next < size) {
      next += read(next, into);
    }
  }

  /** What positions, lengths and buffer addresses must be multiples of. */
  default int alignment() {
    return 1;
  }

  /** The reader for the one small read that follows a seek. */
  default RangeReader afterSeek() {
    return this;
  }
}
