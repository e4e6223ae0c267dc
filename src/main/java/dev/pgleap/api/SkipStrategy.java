package dev.pgleap.api;

/**
 * Chooses how to cross bytes that are not wanted. A strategy does no I/O, and many threads share
 * it. The command line finds your own through {@link java.util.ServiceLoader}, by its {@link
 * #name}.
 */
@FunctionalInterface
@SuppressWarnings("ClassInitializationDeadlock") // ReadUpTo is reached only from here.
public interface SkipStrategy {
  /** Seeks over every gap. */
  SkipStrategy SEEK = new ReadUpTo("seek", -1);

  /** Reads through every gap. */
  SkipStrategy READ = new ReadUpTo("read", Long.MAX_VALUE);

  /**
   * Reads gaps up to the distance that a saved probe found, or else 4 kB, and seeks over others.
   */
  SkipStrategy HYBRID = new ReadUpTo("hybrid", 4096);

  /** The ways across a gap. */
  enum Move {
    /** Jump, then read one page. */
    SEEK,
    /** Keep reading in large pieces. */
    READ
  }

  /**
   * Chooses the way across one gap. It is not asked about a pipe, nor about a gap that has been
   * read already.
   *
   * @param gapBytes the length of the gap
   * @return the way across
   */
  Move choose(long gapBytes);

  /** {@return the name that {@code --skip} takes and {@code --io-stats} shows} */
  default String name() {
    return getClass().getSimpleName();
  }

  /**
   * {@return a strategy that reads through short gaps and seeks over long ones}
   *
   * @param distance the longest gap to read through, in bytes
   */
  static SkipStrategy hybrid(long distance) {
    if (distance < 0) {
      throw new IllegalArgumentException("the skip distance cannot be negative");
    }
    return new ReadUpTo("hybrid", distance);
  }
}
