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

  /** A file of a directory or tar archive, without its compression suffix. */
  record Member(String name) implements DataLocation {}
}
