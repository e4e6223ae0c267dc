package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Compression;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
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

  /** A first search covers this fraction of the file, so that one in vain adds little to a walk. */
  private static final int TRIAL_DIVISOR = 1024;

  private static final long SHORTEST_TRIAL = 2 << 20;
  private static final int LONG_CHUNK = 16 << 10;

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
    while (!broken && earliest > goal && searchedFrom > floor) {
      long from = Math.max(floor, searchedFrom - (readSize - 2 * MARGIN));
      long bufferStart = from - MARGIN;
      int length = (int) (searchedFrom + MARGIN - bufferStart);
      input.inspect(bufferStart, length, bytes -> scan(bytes, bufferStart, goal));
      broken |= earliest > framing.count() && searchedFrom < input.size() - Framing.INT_BYTES;
      readSize = Math.min(2 * readSize, LARGEST_READ);
    }
    return !broken && earliest <= goal;
  }

  /**
   * Searches for as long as that looks cheaper than a walk from a block at {@code start}. Sizes are
   * unknown, so the number of unwanted blocks on each side stands in for them.
   */
  boolean searchIfCheaper(int goal, int from, long start, BitSet wanted) throws IOException {
    long trial = Math.max(SHORTEST_TRIAL, (input.size() - start) / TRIAL_DIVISOR);
    if (search(goal, Math.max(start, input.size() - trial))) {
      return true;
    }
    boolean walkWouldSeek = nulsMet * LONG_CHUNK < input.size() - searchedFrom && !input.remote();
    int behind = unwanted(wanted, goal, Math.min(earliest, framing.count()));
    return !walkWouldSeek
        && 2 * behind < unwanted(wanted, from, goal)
        && search(goal, start + (input.size() - start) / 2);
  }

  /** The starts found so far; the others are {@link BlockOffsets#UNKNOWN}. */
  long[] starts() {
    return starts;
  }

  private static int unwanted(BitSet wanted, int first, int end) {
    return end - first - wanted.get(first, end).cardinality();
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
