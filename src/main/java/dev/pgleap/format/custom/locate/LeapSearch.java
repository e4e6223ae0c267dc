package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * The leap locator. All of a gzip stream's chunks but the last have one length, so its headers lie
 * a fixed stride apart, and bisection finds the last of them. That goes wrong only if the same
 * header lies on the stride beyond the block's end too, so an end must pass the checks that
 * docs/tuning.md lists. Only the thread that has the turn to search may use it.
 */
final class LeapSearch {
  /** With less than this left of a block, reading on costs about as much as the search. */
  private static final long WORTH_A_LEAP = 16 << 20;

  /** When the locator is named, only what is hardly longer than the checks is walked. */
  private static final long SHORTEST_LEAP = 2 << 20;

  /** So much of a block is walked first, which disposes of small blocks with no read more. */
  private static final int WALKED_FIRST = 64 << 10;

  /** pg_dump writes none longer, and the checks would see too few headers. */
  private static final int LONGEST_CHUNK = 128 << 10;

  private static final int CHECKED_BEFORE_END = 1 << 20;
  private static final int RANDOM_CHECKS = 32;

  /** Bisection stops at a span that is cheaper to read whole. */
  private static final int FINAL_SPAN = 256 << 10;

  private static final int INFLATED_BYTES = 1024;

  private final Input input;
  private final Framing framing;
  private final long shortest;
  private int triedBlock = Framing.NO_BLOCK;
  private long nextTry;
  private long pause = WALKED_FIRST;

  LeapSearch(Input input, Framing framing, boolean named) {
    this.input = input;
    this.framing = framing;
    shortest = named ? SHORTEST_LEAP : WORTH_A_LEAP;
  }

  static boolean appliesTo(Framing framing) {
    return framing.standard() && framing.toc().header().compression() == Compression.GZIP;
  }

  /** How far to walk into the block at {@code start} before {@link #endOf}; it may be all of it. */
  long worthTryingFrom(int block, long start) {
    boolean hopeless = block == triedBlock || framing.largeObjects(block);
    return hopeless ? Long.MAX_VALUE : Math.max(start + WALKED_FIRST, nextTry);
  }

  /**
   * The end of a block, given a cursor at one of its chunk headers, which stays there; {@link
   * BlockOffsets#UNKNOWN} if the block is to be walked. Tries in vain get ever rarer, so that an
   * archive of small tables pays next to nothing.
   */
  long endOf(int block, Cursor cursor) throws IOException {
    triedBlock = block;
    long end = BlockOffsets.UNKNOWN;
    byte[] header = cursor.peek(Framing.INT_BYTES);
    int length =
        header.length == Framing.INT_BYTES && header[0] == 0
            ? Framing.littleEndian(header).getInt(1)
            : 0;
    if (length > 0 && length <= LONGEST_CHUNK) {
      end = search(block, new Stride(cursor.position(), header, length));
    }
    pause = end == BlockOffsets.UNKNOWN ? Math.min(2 * pause, shortest) : WALKED_FIRST;
    nextTry = cursor.position() + pause;
    return end;
  }

  private long search(int block, Stride stride) throws IOException {
    long low = stride.chunksIn(shortest);
    long high = stride.chunksIn(input.size() - stride.origin) + 1;
    if (low >= high || !stride.holds(low)) {
      return BlockOffsets.UNKNOWN;
    }
    // A round of requests takes as long as one, so a URL is cut in many places at once.
    int cuts = input.remote() ? input.concurrency() : 1;
    while (high - low > Math.max(1, stride.chunksIn(FINAL_SPAN))) {
      long step = Math.max(1, (high - low + cuts) / (cuts + 1));
      long[] chunks = new long[(int) Math.min(cuts, (high - low - 1) / step)];
      for (int cut = 0; cut < chunks.length; cut++) {
        chunks[cut] = low + (cut + 1) * step;
      }
      int held = stride.countWhileHeld(chunks);
      low += held * step;
      high = held < chunks.length ? chunks[held] : high;
    }
    // One from each of equal slices, so that no long stretch can go unchecked by bad luck.
    long[] random = new long[(int) Math.min(RANDOM_CHECKS, low)];
    for (int slice = 0; slice < random.length; slice++) {
      random[slice] =
          ThreadLocalRandom.current()
              .nextLong(low * slice / random.length, low * (slice + 1) / random.length);
    }
    return stride.countWhileHeld(random) == random.length
        ? checkedEnd(block, stride, low, high)
        : BlockOffsets.UNKNOWN;
  }

  /**
   * Walks from a megabyte before chunk {@code low} to an end, which is due by chunk {@code high}.
   */
  private long checkedEnd(int block, Stride stride, long low, long high) throws IOException {
    long chunk = Math.max(0, low - stride.chunksIn(CHECKED_BEFORE_END) - 1);
    long from = stride.position(chunk);
    try (Cursor cursor =
        input.isolatedCursor(from, (int) (stride.position(high + 1) - from) + BufferPool.PAGE)) {
      int length;
      while ((length = framing.readLength(cursor, block)) == stride.length && chunk < high) {
        cursor.moveTo(stride.position(++chunk));
      }
      if (length > 0 && length < stride.length) {
        cursor.moveTo(cursor.position() + length);
        length = framing.readLength(cursor, block);
      }
      long end = cursor.position();
      input.context().counters().walked(end - from);
      return chunk > low && length == 0 && startsAt(cursor, block + 1) ? end : BlockOffsets.UNKNOWN;
    } catch (CorruptArchiveException notTheEnd) {
      return BlockOffsets.UNKNOWN;
    }
  }

  /** Whether a block's header and the start of a zlib stream come next, or the end of the file. */
  private boolean startsAt(Cursor cursor, int block) throws IOException {
    if (block == framing.count()) {
      return cursor.position() == input.size();
    }
    if (!new ChunkSkipper(framing, cursor, SkipStrategy.READ).enter(block)) {
      return false;
    }
    Inflater inflater = new Inflater();
    try {
      inflater.setInput(cursor.peek(Math.min(framing.readLength(cursor, block), INFLATED_BYTES)));
      inflater.inflate(new byte[INFLATED_BYTES]);
      return inflater.getBytesRead() > 2 && !inflater.needsDictionary();
    } catch (DataFormatException notZlib) {
      return false;
    } finally {
      inflater.end();
    }
  }

  /** Where the headers of a row of equal chunks would lie, which are numbered from 0. */
  private final class Stride {
    final long origin;
    final byte[] header;
    final int length;

    Stride(long origin, byte[] header, int length) {
      this.origin = origin;
      this.header = header;
      this.length = length;
    }

    long position(long chunk) {
      return origin + chunk * (Framing.INT_BYTES + length);
    }

    long chunksIn(long bytes) {
      return bytes / (Framing.INT_BYTES + length);
    }

    boolean holds(long chunk) throws IOException {
      try (Cursor cursor = input.isolatedCursor(position(chunk), header.length)) {
        return Arrays.equals(cursor.peek(header.length), header);
      }
    }

    /** How many of the chunks have the header before one lacks it. They are read together. */
    int countWhileHeld(long[] chunks) throws IOException {
      if (chunks.length == 1) {
        return holds(chunks[0]) ? 1 : 0;
      }
      List<Future<Boolean>> reads = new ArrayList<>();
      for (int held = 0; held < chunks.length; held++) {
        while (reads.size() < Math.min(chunks.length, held + input.concurrency())) {
          long chunk = chunks[reads.size()];
          reads.add(input.context().background().submit(() -> holds(chunk)));
        }
        if (!Failures.await(reads.get(held))) {
          return held;
        }
      }
      return chunks.length;
    }
  }
}
