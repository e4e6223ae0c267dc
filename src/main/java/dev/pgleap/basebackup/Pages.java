package dev.pgleap.basebackup;

import java.nio.IntBuffer;
import java.util.Arrays;

/** The layout and checksum of a data page. For one thread at a time. */
final class Pages {
  static final int BYTES = 8192;
  static final int PER_SEGMENT = 131_072;

  private static final int LANES = 32;
  private static final int WORDS = BYTES / Integer.BYTES;
  private static final int PRIME = 16_777_619;
  private static final int[] ZEROS = new int[WORDS + 3 * LANES];
  private static final int[] SEEDS = {
    0x5B1F36E9, 0xB8525960, 0x02AB50AA, 0x1DE66D2A, 0x79FF467A, 0x9BB9F8A3, 0x217E7CD2, 0x83E13D2C,
    0xF8D4474F, 0xE39EB970, 0x42C6AE16, 0x993216FA, 0x7B093B5D, 0x98DAFF3C, 0xF718902A, 0x0B1C9CDB,
    0xE58F764B, 0x187636BC, 0x5D7B3BB1, 0xE73DE7DE, 0x92BEC979, 0xCCA6C0B2, 0x304A0979, 0x85AA43D4,
    0x783125BB, 0x6CA8EAA2, 0xE407EAC6, 0x4B5CFC3E, 0x9FBF8C76, 0x15CA20BE, 0xF2CA9FD3, 0x959BD756
  };

  enum State {
    SOUND,
    /** Never written, or wiped: it has no checksum to tell which. */
    ZEROS,
    FAILS
  }

  /** The page, the two rounds of zeros that the checksum adds, and the lanes' final values. */
  private final int[] words = new int[WORDS + 3 * LANES];

  private long lsn;

  /** Judges the next page of a little-endian view, whose number within its relation is given. */
  State check(IntBuffer pages, long block) {
    pages.get(words, 0, WORDS);
    Arrays.fill(words, WORDS, words.length, 0);
    lsn = (long) words[0] << 32 | Integer.toUnsignedLong(words[1]);
    boolean isNew = words[3] >>> 16 == 0;
    if (isNew) {
      return Arrays.equals(words, ZEROS) ? State.ZEROS : State.FAILS;
    }
    int stored = words[2] & 0xffff;
    words[2] -= stored;
    return stored != 0 && stored == checksum(block) ? State.SOUND : State.FAILS;
  }

  /** Where the WAL stood when the page that was last judged was changed. */
  long lsn() {
    return lsn;
  }

  private int checksum(long block) {
    for (int lane = 0; lane < LANES; lane++) {
      words[lane] ^= SEEDS[lane];
    }
    mixRounds(words);
    int sum = (int) block;
    for (int at = words.length - LANES; at < words.length; at++) {
      sum ^= words[at];
    }
    return Integer.remainderUnsigned(sum, 65_535) + 1;
  }

  /** Folds each word into its lane's next one. The JVM turns one flat loop into vector code. */
  private static void mixRounds(int[] words) {
    for (int at = 0; at < words.length - LANES; at++) {
      words[at + LANES] ^= (words[at] * PRIME) ^ (words[at] >>> 17);
    }
  }
}
