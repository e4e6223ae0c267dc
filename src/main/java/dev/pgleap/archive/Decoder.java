package dev.pgleap.archive;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** One codec's native state, which serves stream after stream on one thread at a time. */
interface Decoder {
  /**
   * Decodes until the input is used up, the output is full or a frame ends. Both buffers are
   * direct.
   *
   * @return whether a frame has ended, with all its output delivered and its checksum matched
   */
  boolean decode(ByteBuffer in, ByteBuffer out) throws DataFormatException;

  /** Forgets the current stream, in whatever state it was left. */
  void reset();

  void free();
}
