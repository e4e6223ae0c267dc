package dev.pgleap.api;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * An archive's file in storage that pgleap does not know, read by position. For a directory archive
 * it is {@code toc.dat}. Several threads may read at once.
 */
public interface SeekableSource extends Closeable {
  /** {@return the name for messages, free of secrets} */
  String name();

  /** {@return the length in bytes} */
  long size();

  /**
   * Reads at least one byte, and advances the buffer's position.
   *
   * @param position where in the file to start, below {@link #size}
   * @param into a buffer that has room, and may be direct
   * @return the number of bytes read, or -1 if the file has become shorter
   * @throws IOException if reading fails
   */
  int read(long position, ByteBuffer into) throws IOException;

  /**
   * Opens another file of the same folder, as a directory archive needs. An index is looked for
   * under the part of {@link #name} behind its last slash.
   *
   * @param name a plain file name
   * @return the file, which the caller closes; empty if there is none
   * @throws IOException if the folder cannot be read
   */
  default Optional<SeekableSource> sibling(String name) throws IOException {
    return Optional.empty();
  }
}
