package dev.pgleap.format.custom.locate;

import dev.pgleap.api.SkipStrategy;

/**
 * How to walk one stretch of a file.
 *
 * @param reading whether the strategy reads through the chunks met lately, rather than seeking
 * @param direct whether to bypass the page cache
 * @param threads how many threads walk segments ahead; 0 for a plain walk
 */
record WalkSettings(SkipStrategy skip, boolean reading, boolean direct, int readSize, int threads) {
  /** Whether work that was started with the other settings is as good as work with these. */
  boolean sameWay(WalkSettings other) {
    return reading == other.reading && direct == other.direct && threads == other.threads;
  }
}
