package dev.pgleap.format.custom.locate;

/**
 * What a file holds after its last block.
 *
 * @param blocksEnd where the last block ends
 * @param secondToc whether a second table of contents that matches the first comes next
 * @param offset where the archive ends, with that table of contents
 * @param kind what lies from there on
 */
public record TrailingBytes(long blocksEnd, boolean secondToc, long offset, Kind kind) {
  /** Whether pg_dump can have written all of it. */
  boolean sound() {
    return kind == Kind.NOTHING || kind == Kind.ANOTHER_DUMP;
  }

  /** What follows the archive. */
  public enum Kind {
    NOTHING,
    ANOTHER_DUMP,
    /** It starts as the second table of contents would, but is cut short or differs. */
    DAMAGED_SECOND_TOC,
    UNKNOWN_BYTES
  }
}
