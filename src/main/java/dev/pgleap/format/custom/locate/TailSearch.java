package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Compression;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * The tail locator: searches back from the end for the ends of streams. Uncompressed rows hold no
 * NUL and end in a line feed, so a line feed and five NULs cannot be imitated. Each such end must
 * be followed by the header that the table of contents calls for, and the last by nothing at all.
 */
final class TailSearch {
  private static final int FIRST_READ = 32 << 10;
  private static final int LARGEST_READ = 1 << 20;

  /** Bytes read on each side of a stretch, so that an end on its edge is seen whole. */
  private static final int MARGIN = 16;

  private final Input input;
  private final Framing framing;
  private final long[] starts;

  /** The earliest block found; one more than the count until the end of the file is checked. */
  private int earliest;

  private long searchedFrom;
  private long nulsMet;
  private int readSize = FIRST_READ;
  private boolean broken;

  TailSearch(Input input, Framing framing) {
    this.input = input;
    this.framing = framing;
    starts = new long[framing.count() + 1];
    earliest = framing.count() + 1;
    searchedFrom = input.size();
  }

  /** Why this locator cannot be used on an archive, if so. */
  static Optional<String> obstacle(Framing framing) {
    if (framing.toc().header().compression() != Compression.NONE) {
      return Optional.of("the archive is compressed");
    }
    return framing.largeObjectsFrom(0)
        ? Optional.of("the archive has large objects")
        : Optional.empty();
  }

  /** Searches on, not below {@code floor}, and returns whether the goal has been found. */
  boolean search(int goal, long floor) throws IOException {
    BufferPool buffers = input.context().buffers();
    while (!broken && earliest > goal && searchedFrom > floor) {
      long from = Math.max(floor, searchedFrom - (readSize - 2 * MARGIN));
      long bufferStart = from - MARGIN;
      ByteBuffer buffer =
          buffers.take((int) (Math.min(input.size(), searchedFrom + MARGIN) - bufferStart));
      try {
        input.readFully(bufferStart, buffer);
        scan(buffer.order(ByteOrder.LITTLE_ENDIAN), bufferStart, goal);
      } finally {
        buffers.give(buffer);
      }
      broken |= earliest > framing.count() && searchedFrom < input.size() - Framing.INT_BYTES;
      readSize = Math.min(2 * readSize, LARGEST_READ);
    }
    return !broken && earliest <= goal;
  }

  /** The starts found so far; the others are {@link BlockOffsets#UNKNOWN}. */
  long[] starts() {
    return starts;
  }

  int earliestFound() {
    return earliest;
  }

  /** Whether the file turned out not to end as its table of contents says. */
  boolean broken() {
    return broken;
  }

  /** Whether the chunks met so far are so long that a walk would seek over most of their bytes. */
  boolean chunksAreLong() {
    return nulsMet * (16 << 10) < input.size() - searchedFrom;
  }

  /** Five NULs in a row cannot hide between two looks that are five bytes apart. */
  private void scan(ByteBuffer bytes, long bufferStart, int goal) {
    int end = (int) (searchedFrom - bufferStart);
    int at = Math.min(end + Framing.INT_BYTES - 2, bytes.limit() - 1);
    int done = MARGIN;
    while (at >= MARGIN) {
      if (bytes.get(at) != 0) {
        at -= Framing.INT_BYTES;
        continue;
      }
      nulsMet++;
      while (at >= MARGIN && bytes.get(at - 1) == 0) {
        at--;
      }
      if (at >= MARGIN && at < end && isStreamEnd(bytes, at)) {
        accept(bytes, at + Framing.INT_BYTES, bufferStart);
        if (broken || earliest <= goal) {
          done = at;
          break;
        }
      }
      at -= 2;
    }
    input.context().counters().walked(end - done);
    searchedFrom = bufferStart + done;
  }

  /** An ID with a byte of 10, before a round chunk length, gives the same six bytes. */
  private boolean isStreamEnd(ByteBuffer bytes, int at) {
    return at + Framing.INT_BYTES <= bytes.limit()
        && bytes.getInt(at + 1) == 0
        && bytes.get(at - 1) == '\n'
        && framing.blockAt(bytes, at - 3) == Framing.NO_BLOCK
        && framing.blockAt(bytes, at - 4) == Framing.NO_BLOCK;
  }

  private void accept(ByteBuffer bytes, int next, long bufferStart) {
    int expected = earliest - 1;
    boolean fits =
        expected == framing.count()
            ? bufferStart + next == input.size()
            : framing.blockAt(bytes, next) == expected;
    if (fits) {
      earliest = expected;
      starts[earliest] = bufferStart + next;
    } else {
      broken = true;
    }
  }
}
