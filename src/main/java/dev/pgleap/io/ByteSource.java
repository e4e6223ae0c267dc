package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Raw bytes by position. Buffering, read-ahead and counting are added by {@link Input}. */
public interface ByteSource extends RangeReader, Closeable {
  /** What it costs to move about. */
  enum Access {
    /** A pipe: one reader, and each read starts where the last ended. */
    FORWARD,
    /** A file: any position, from many threads at once. */
    LOCAL,
    /**
     * As {@link #LOCAL}, but each read is a slow request and each byte costs. Reads are merged,
     * kept for a while, issued several at a time, and stay within the ranges that are wanted.
     */
    REMOTE
  }

  /** Opens a regular file, or anything else that has a path, such as a FIFO, as a pipe. */
  static ByteSource open(Path path) throws IOException {
    try {
      return Files.isRegularFile(path)
          ? new FileSource(path)
          : of(Files.newInputStream(path), path.toString());
    } catch (IOException e) {
      throw new PgleapException(
          "could not open input file \"" + path + "\": " + Failures.reason(e), null, e);
    }
  }

  /** The process's standard input, which can seek if it is a regular file. It is never closed. */
  static ByteSource standardInput() throws IOException {
    return StandardInput.open();
  }

  /** A pipe that closes {@code stream} when it is closed. */
  static ByteSource of(InputStream stream, String name) {
    return new StreamSource(stream, name);
  }

  /** The name for messages, free of secrets. */
  String name();

  default Access access() {
    return size() < 0 ? Access.FORWARD : Access.LOCAL;
  }

  /** The file whose name is this one's with a suffix; null if there is none to be had. */
  default @Nullable SideFile beside(String suffix) throws IOException {
    return null;
  }

  /** The length when the source was opened, or -1 for a pipe. */
  long size();

  /**
   * Reads at least one byte into a buffer that has room, and advances the buffer's position. A
   * remote source should fill the buffer with one request. It is never asked beyond {@link #size}.
   *
   * @return the number of bytes read, or -1 at the end
   */
  @Override
  int read(long position, ByteBuffer into) throws IOException;
}
