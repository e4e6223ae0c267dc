package dev.pgleap.codec;

import static dev.pgleap.codec.Decoder.require;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.DataFormatException;
import org.apache.commons.io.IOUtils;

/** Decodes the blocks of an LZ4 frame, and keeps the text that a linked block may refer to. */
final class Lz4Blocks {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int HISTORY = 64 << 10;

  /** Short copies always move this many bytes, so both arrays have room for that at their ends. */
  private static final int SHORT_COPY = 24;

  private byte[] block = {};

  /**
   * Earlier text up to {@link #HISTORY}, and the latest block's text from there to {@link #end}.
   */
  private byte[] text = {};

  private int end;
  private int historyBytes;
  private int blockLimit;
  private boolean linked;

  void begin(int blockLimit, boolean linked) {
    this.blockLimit = blockLimit;
    this.linked = linked;
    end = HISTORY;
    historyBytes = 0;
    if (block.length < blockLimit + SHORT_COPY) {
      block = new byte[blockLimit + SHORT_COPY];
      text = new byte[HISTORY + blockLimit + SHORT_COPY];
    }
  }

  /** Reads a block, and returns the array that starts with it. */
  byte[] read(InputStream in, int size) throws IOException, DataFormatException {
    require(size <= blockLimit, "a block is larger than its frame allows");
    IOUtils.readFully(in, block, 0, size);
    return block;
  }

  /** The text of the block that was read, valid until the next call. */
  ByteBuffer decode(int size, boolean compressed) throws DataFormatException {
    historyBytes = linked ? Math.min(HISTORY, historyBytes + end - HISTORY) : 0;
    System.arraycopy(text, end - historyBytes, text, HISTORY - historyBytes, historyBytes);
    if (!compressed) {
      System.arraycopy(block, 0, text, HISTORY, size);
    }
    end = compressed ? expand(block, size, text) : HISTORY + size;
    return ByteBuffer.wrap(text, HISTORY, end - HISTORY);
  }

  /** Each sequence is a token with two lengths, literal bytes, and the distance of a match. */
  private int expand(byte[] in, int size, byte[] out) throws DataFormatException {
    int earliest = HISTORY - historyBytes;
    int limit = HISTORY + blockLimit;
    for (int from = 0, to = HISTORY; ; ) {
      int token = in[from++] & 0xff;
      int length = token >> 4;
      for (boolean more = length == 15; more && from < size && length < limit; ) {
        length += in[from] & 0xff;
        more = in[from++] == -1;
      }
      require(length <= size - from && length <= limit - to, "literals run past a block's end");
      copy(in, from, out, to, length);
      from += length;
      to += length;
      if (from == size) {
        return to;
      }
      int match = to - ((in[from] & 0xff) | (in[from + 1] & 0xff) << 8);
      from += 2;
      length = (token & 15) + 4;
      for (boolean more = length == 19; more && from < size && length < limit; ) {
        length += in[from] & 0xff;
        more = in[from++] == -1;
      }
      require(match >= earliest && match < to, "a match lies outside the earlier data");
      // A token and at least five literals end every block that has a match.
      require(from + 5 < size && length <= limit - to, "a match runs past a block's end");
      // A match that overlaps its own output repeats, so each copy doubles what can be copied.
      for (int step; length > 0; length -= step, to += step) {
        step = Math.min(length, to - match);
        copy(out, match, out, to, step);
      }
    }
  }

  private static void copy(byte[] source, int from, byte[] target, int to, int length) {
    if (length <= SHORT_COPY) {
      WORD.set(target, to, (long) WORD.get(source, from));
      WORD.set(target, to + 8, (long) WORD.get(source, from + 8));
      WORD.set(target, to + 16, (long) WORD.get(source, from + 16));
    } else {
      System.arraycopy(source, from, target, to, length);
    }
  }
}
