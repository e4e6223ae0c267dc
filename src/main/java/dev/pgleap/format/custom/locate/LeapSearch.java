package dev.pgleap.format.custom.locate;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.Arrays;

/**
 * The leap locator. All of a gzip stream's chunks but the last have one length, so its headers lie
 * a fixed stride apart, and galloping and bisecting find the last of them.
 */
final class LeapSearch {
  private final Input input;
  private final Framing framing;
  private final Cursor cursor;

  LeapSearch(Input input, Framing framing, Cursor cursor) {
    this.input = input;
    this.framing = framing;
    this.cursor = cursor;
  }

  /**
   * The end of the table block at {@code start}, or {@link BlockOffsets#UNKNOWN} if the leap went
   * astray. It does when a later block's headers fall on the same stride by chance, which shows in
   * the ID that follows.
   */
  long endOf(int block, long start) throws IOException {
    try {
      cursor.moveTo(start, SkipStrategy.Move.SEEK);
      framing.readHeader(cursor, block);
      long first = cursor.position();
      byte[] header = cursor.peek(Framing.INT_BYTES);
      int length = framing.readLength(cursor, block);
      long last =
          length == 0 ? first : lastOnStride(first, Framing.INT_BYTES + (long) length, header);
      cursor.moveTo(last, SkipStrategy.Move.SEEK);
      new ChunkSkipper(framing, cursor, SkipStrategy.SEEK).crossStream(block, Long.MAX_VALUE);
      long end = cursor.position();
      input.context().counters().walked(end - last);
      boolean arrived =
          block + 1 == framing.count() ? end == input.size() : framing.blockAt(cursor) == block + 1;
      return arrived ? end : BlockOffsets.UNKNOWN;
    } catch (CorruptArchiveException astrayOrDamaged) {
      return BlockOffsets.UNKNOWN;
    }
  }

  private long lastOnStride(long first, long stride, byte[] header) throws IOException {
    long last = first;
    long step = stride;
    while (holds(last + step, header)) {
      last += step;
      step *= 2;
    }
    while (step > stride) {
      step /= 2;
      if (holds(last + step, header)) {
        last += step;
      }
    }
    return last;
  }

  private boolean holds(long position, byte[] header) throws IOException {
    cursor.moveTo(position, SkipStrategy.Move.SEEK);
    return Arrays.equals(cursor.peek(header.length), header);
  }
}
