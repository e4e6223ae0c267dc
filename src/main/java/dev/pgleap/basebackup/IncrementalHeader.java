package dev.pgleap.basebackup;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;

/** Says which blocks an incremental file stores, and where. */
final class IncrementalHeader {
  private static final int MAGIC = 0xD3AE1F0D;
  private static final int FIXED_BYTES = 12;

  /** Gives the file's next bytes. */
  @FunctionalInterface
  interface Bytes {
    ByteBuffer next(int count) throws IOException;
  }

  private final int[] blocks;
  private final int truncationLength;

  private IncrementalHeader(int[] blocks, int truncationLength) {
    this.blocks = blocks;
    this.truncationLength = truncationLength;
  }

  /** Asks for no byte beyond {@code size}, the length of the file. */
  static IncrementalHeader read(Bytes file, long size) throws IOException {
    Malformed.unless(size >= FIXED_BYTES, "it is too short for an incremental file");
    ByteBuffer fixed = file.next(FIXED_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    Malformed.unless(fixed.getInt() == MAGIC, "it has a bad incremental magic number");
    int count = withinSegment(fixed.getInt(), "block count");
    int truncationLength = withinSegment(fixed.getInt(), "truncation length");
    long expected = headerBytes(count) + (long) count * Pages.BYTES;
    if (size != expected) {
      throw new Malformed("it has %d bytes, but its header calls for %d".formatted(size, expected));
    }
    int[] blocks = new int[count];
    file.next(count * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(blocks);
    int previous = -1;
    for (int block : blocks) {
      Malformed.unless(
          block > previous && block < Pages.PER_SEGMENT,
          "its header's block numbers are out of order or out of range");
      previous = block;
    }
    return new IncrementalHeader(blocks, truncationLength);
  }

  /** The blocks below this that the file lacks come from older backups. */
  int truncationLength() {
    return truncationLength;
  }

  BitSet blocks() {
    BitSet stored = new BitSet();
    for (int block : blocks) {
      stored.set(block);
    }
    return stored;
  }

  /** Where a stored block starts. */
  long offsetOf(int block) {
    return headerBytes(blocks.length) + (long) Arrays.binarySearch(blocks, block) * Pages.BYTES;
  }

  private static int headerBytes(int count) {
    int used = FIXED_BYTES + count * Integer.BYTES;
    return count == 0 ? used : used + Math.floorMod(-used, Pages.BYTES);
  }

  private static int withinSegment(int blocks, String what) throws Malformed {
    if (blocks < 0 || blocks > Pages.PER_SEGMENT) {
      throw new Malformed(
          "its header's %s, %s, exceeds the %d blocks of a segment"
              .formatted(what, Integer.toUnsignedString(blocks), Pages.PER_SEGMENT));
    }
    return blocks;
  }
}
