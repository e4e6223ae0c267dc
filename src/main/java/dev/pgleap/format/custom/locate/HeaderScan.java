package dev.pgleap.format.custom.locate;

import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Looks at every byte for what could be a block's header, where damage has broken the chain. The
 * end of a stream must come just before it, though one of that end's five bytes may be damaged too.
 */
final class HeaderScan {
  private static final int READ_SIZE = 1 << 20;
  private static final int OVERLAP = 16;

  /** Enough to show a double even after one is disregarded. */
  private static final int SIGHTINGS_KEPT = 3;

  /** {@code PGDMP} and the major version, little-endian. */
  private static final long MAGIC = 0x01_50_4d_44_47_50L;

  private static final long MAGIC_MASK = (1L << 48) - 1;

  private final Framing framing;

  /** Per block, the first few places where its header was seen. */
  private final Map<Integer, List<Long>> sightings = new HashMap<>();

  private long nextDump = Long.MAX_VALUE;

  /** Scans the headers that start after {@code from} and before {@code to}. */
  HeaderScan(Input input, Framing framing, BlockOffsets offsets, long from, long to)
      throws IOException {
    this.framing = framing;
    for (long start = from + 1; start < to; start += READ_SIZE - OVERLAP) {
      offsets.checkOpen();
      long bufferStart = start - Framing.INT_BYTES;
      int length = (int) Math.min(READ_SIZE - OVERLAP, to - start);
      input.inspect(bufferStart, READ_SIZE, bytes -> scan(bytes, bufferStart, length));
    }
  }

  boolean saw(int block) {
    return sightings.containsKey(block);
  }

  void disregard(long position) {
    for (List<Long> places : sightings.values()) {
      places.remove(Long.valueOf(position));
    }
  }

  /**
   * The block's start if there is no doubt about it, else {@link BlockOffsets#UNKNOWN}. A header
   * seen twice may be content that imitates one, and a header after another dump's start is that
   * dump's.
   *
   * @param imitable whether content could have imitated the start of another dump
   */
  long certainStart(int block, boolean imitable) {
    List<Long> places = sightings.getOrDefault(block, List.of());
    boolean alone =
        places.size() == 1 || (places.size() > 1 && !imitable && places.get(1) > nextDump);
    return alone && places.get(0) < nextDump ? places.get(0) : BlockOffsets.UNKNOWN;
  }

  private void scan(ByteBuffer bytes, long bufferStart, int length) {
    int end = Math.min(Framing.INT_BYTES + length, bytes.limit() - Long.BYTES);
    for (int at = Framing.INT_BYTES; at < end; at++) {
      long ahead = bytes.getLong(at);
      if ((ahead & 0xfffd) == 1 && followsStreamEnd(bytes, at)) { // A type of 1 or 3, then a NUL.
        note(framing.blockAt(bytes, at), bufferStart + at);
      } else if ((ahead & MAGIC_MASK) == MAGIC && ahead >>> 56 == 0) {
        nextDump = Math.min(nextDump, bufferStart + at);
      }
    }
  }

  private static boolean followsStreamEnd(ByteBuffer bytes, int at) {
    int wrong = 0;
    for (int index = at - Framing.INT_BYTES; index < at; index++) {
      wrong += bytes.get(index) == 0 ? 0 : 1;
    }
    return wrong <= 1;
  }

  private void note(int block, long position) {
    if (block != Framing.NO_BLOCK) {
      List<Long> places = sightings.computeIfAbsent(block, first -> new ArrayList<>());
      if (places.size() < SIGHTINGS_KEPT) {
        places.add(position);
      }
    }
  }
}
