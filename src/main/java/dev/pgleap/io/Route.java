package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/** One way to a file's bytes: through the page cache, around it, or by reading ahead. */
public interface Route {
  /** Reads at least one byte, or returns -1 at the end. */
  int read(long position, ByteBuffer into) throws IOException;

  /** What positions, lengths and buffer addresses must be multiples of. */
  default int alignment() {
    return 1;
  }

  /** The way to take for the one small read that follows a seek. */
  default Route afterSeek() {
    return this;
  }
}
