package dev.pgleap.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bytes of a {@link StoredRange} without framing, still compressed, with an end marker. */
public final class RangeText implements EntryData {
  /** A sign byte, which is 0, and a length. */
  private static final int CHUNK_HEADER = 5;

  /** More than the end marker takes with its framing, so that no cut falls inside or behind it. */
  private static final int ENDING = 32;

  private static final int BORDER_SEARCH = 1 << 20;

  private final Input input;
  private final StoredRange range;
  private final String subject;
  private final Cursor cursor;
  private final ByteBuffer joined;
  private long leftInChunk;
  private boolean ended;
  private boolean markerDue;

  /** Takes charge of the input. The subject says whose rows these are. */
  public RangeText(Input input, StoredRange range, String subject) {
    this.input = input;
    this.range = range;
    this.subject = subject;
    cursor = input.cursor(range.start());
    cursor.wantUpTo(range.end());
    joined = input.context().buffers().take();
    leftInChunk = range.chunked() ? 0 : range.end() - range.start();
    markerDue = !range.marked();
  }

  /** Cuts uncompressed text between rows, into even ranges of about so many bytes at most. */
  public static List<StoredRange> cut(Input input, StoredRange whole, long most)
      throws IOException {
    List<StoredRange> ranges = new ArrayList<>();
    StoredRange rest = whole;
    long size = whole.end() - whole.start();
    long count = whole.codec() == Codec.NONE ? (size - 1) / most + 1 : 1;
    for (long index = 1; index < count; index++) {
      long wanted = whole.start() + size / count * index;
      long limit = Math.min(whole.end() - ENDING, wanted + BORDER_SEARCH);
      long border = wanted > rest.start() ? borderIn(input, wanted, limit, whole.chunked()) : -1;
      if (border >= 0) {
        ranges.add(rest.before(border));
        rest = rest.from(border);
      }
    }
    ranges.add(rest);
    return ranges;
  }

  /**
   * The start of a row, or -1. COPY text has no zero byte and a chunk's header starts with one, so
   * a zero that follows four other bytes can only start a header.
   */
  private static long borderIn(Input input, long from, long limit, boolean chunked)
      throws IOException {
    try (Cursor search = input.cursor(from)) {
      for (int last = 0, sinceZero = 0; search.position() < limit; ) {
        int next = search.read();
        if (next < 0) {
          break;
        } else if (last == '\n' && (!chunked || (next == 0 && sinceZero >= CHUNK_HEADER - 1))) {
          return search.position() - 1;
        }
        sinceZero = next == 0 ? 0 : sinceZero + 1;
        last = next;
      }
    }
    return -1;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    // An uncompressed archive has a chunk for each row, too little to pass on alone.
    joined.clear();
    while (joined.hasRemaining() && hasMore()) {
      ByteBuffer window = cursor.window();
      int count = (int) Math.min(leftInChunk, Math.min(window.remaining(), joined.remaining()));
      if (count == 0) {
        throw damaged(Failures.END_OF_FILE + ", so it is truncated");
      }
      joined.put(joined.position(), window, window.position(), count);
      joined.position(joined.position() + count);
      window.position(window.position() + count);
      leftInChunk -= count;
    }
    if (joined.position() > 0) {
      return joined.flip();
    }
    boolean due = markerDue;
    markerDue = false;
    return due ? ByteBuffer.wrap("\\.\n".getBytes(US_ASCII)) : null;
  }

  private boolean hasMore() throws IOException {
    if (leftInChunk == 0 && !ended) {
      boolean atEnd = !range.chunked() || (!range.marked() && cursor.position() == range.end());
      leftInChunk = atEnd ? 0 : readLength();
      ended = leftInChunk == 0;
      if (ended && !range.marked() && !atEnd) {
        throw damaged("the chunks stop early");
      }
    }
    return !ended;
  }

  private int readLength() throws IOException {
    ByteBuffer header = cursor.window();
    if (header.remaining() < CHUNK_HEADER) {
      header = ByteBuffer.wrap(cursor.stream().readNBytes(CHUNK_HEADER));
    }
    if (header.remaining() < CHUNK_HEADER) {
      throw damaged(Failures.END_OF_FILE + ", so it is truncated");
    }
    int length = header.get() == 0 ? header.order(ByteOrder.LITTLE_ENDIAN).getInt() : -1;
    if (length < 0 || length > range.end() - cursor.position()) {
      throw damaged("a chunk has an impossible length");
    }
    return length;
  }

  @Override
  public CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(
        input.name(), cursor.position(), "in the data of " + subject + ", " + problem);
  }

  @Override
  public void close() throws IOException {
    cursor.close();
    input.close();
  }
}
