package dev.pgleap.locate;

import dev.pgleap.api.SkipStrategy;

/**
 * How to walk one stretch of a file.
 *
 * @param reading whether the strategy reads through the chunks met lately, rather than seeking
 * @param direct whether to bypass the page cache
 * @param scouts how many threads walk segments ahead; 0 for a plain walk
 */
record Pace(SkipStrategy skip, boolean reading, boolean direct, int readSize, int scouts) {
  /** Whether work that was started at the other pace is as good as work at this one. */
  boolean sameWay(Pace other) {
    return reading == other.reading && direct == other.direct && scouts == other.scouts;
  }
}
