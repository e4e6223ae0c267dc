package dev.pgleap.codec;

import dev.pgleap.io.RunsStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** One codec's state, which serves stream after stream on one thread at a time. */
interface Decoder {
  /**
   * Makes some progress into a direct buffer that has room.
   *
   * @return false at the end of the stream, once it has passed all its checks
   * @throws java.io.EOFException if the input stops too soon
   */
  boolean decode(RunsStream in, ByteBuffer out) throws IOException, DataFormatException;

  /** Forgets the current stream, in whatever state it was left. */
  void reset();

  /** Releases native memory. */
  default void free() {}

  static void require(boolean sound, String problem) throws DataFormatException {
    if (!sound) {
      throw new DataFormatException(problem);
    }
  }
}
