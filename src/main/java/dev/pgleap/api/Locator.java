package dev.pgleap.api;

/**
 * How to find data in a custom archive that records no offsets. One that does not apply to the
 * archive gives way to {@link #WALK}, with a warning.
 */
public enum Locator {
  /**
   * A second table of contents, else an index, else a walk tuned to the storage. It adds {@link
   * #TAIL} for scripts and rows, but never to change a database. It adds {@link #LEAP}, except to
   * verify, index, repack or salvage.
   */
  AUTO,
  /** Reads the second table of contents that {@code pg_dump > file} leaves at the end. Exact. */
  TRAILER,
  /** Follows the chunk headers from the last known block. Exact. */
  WALK,
  /** Walks many segments at once, and keeps those that the chain from the start confirms. Exact. */
  PARALLEL,
  /**
   * Searches back from the end of an uncompressed archive without large objects. In two piped dumps
   * of one database joined in one file, it finds the later one's rows.
   */
  TAIL,
  /**
   * Bisects on the fixed size of gzip chunks, checks the end that it finds, and walks if in doubt.
   * Only someone who controls megabytes of the compressed bytes, or rarely two dumps of one
   * database joined in one file, could mislead it.
   */
  LEAP
}
