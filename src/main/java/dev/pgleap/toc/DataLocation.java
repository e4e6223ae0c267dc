package dev.pgleap.toc;

/** Where the table of contents says that an entry's data lies. */
public sealed interface DataLocation {
  DataLocation NONE = new None();
  DataLocation UNKNOWN = new Unknown();

  /** The entry has no stored data. */
  record None() implements DataLocation {}

  /** pg_dump could not seek in its output, so the block has to be located. */
  record Unknown() implements DataLocation {}

  /** A block of a custom archive. */
  record At(long offset) implements DataLocation {}

  /**
   * Bytes of a plain dump, or of a temporary copy of its data.
   *
   * @param whole false if the dump is cut short in them
   * @param offset where they start in the dump, for messages
   */
  record Range(long start, long end, boolean whole, long offset) implements DataLocation {
    public Range cutShort() {
      return new Range(start, end, false, offset);
    }
  }

  /** A file of a directory or tar archive, without its compression suffix. */
  record Member(String name) implements DataLocation {}
}
