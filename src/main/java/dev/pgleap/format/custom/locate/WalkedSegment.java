package dev.pgleap.format.custom.locate;

import java.util.List;

/**
 * What was seen in one segment, starting from a guess. If the walk from a known block arrives at
 * {@code start} and the segment {@link #continues} its block, then it would see just the same.
 *
 * @param start the guessed chunk header
 * @param end a chunk header further on, in the last block entered or else in the first
 * @param assumed what its first block was taken to hold
 * @param firstEntered the number of the first block whose header it met
 * @param entered the starts of the blocks that it entered, which are numbered in a row
 */
record WalkedSegment(
    long start, long end, long chunks, Contents assumed, int firstEntered, List<Long> entered) {
  /** What follows a stream depends on the kind of its block, which can only be guessed. */
  enum Contents {
    /** The first stream did not end, so it made no difference. */
    ANY,
    ROWS,
    LARGE_OBJECTS
  }

  boolean continues(int block, boolean largeObjects) {
    Contents actual = largeObjects ? Contents.LARGE_OBJECTS : Contents.ROWS;
    return (assumed == Contents.ANY || assumed == actual)
        && (entered.isEmpty() || firstEntered == block + 1);
  }
}
