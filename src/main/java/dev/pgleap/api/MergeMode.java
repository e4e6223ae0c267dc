package dev.pgleap.api;

/** What a merge does with the archive's rows, which it matches to live ones by key. */
public enum MergeMode {
  /** Inserts the rows that the live table lacks. */
  MISSING,
  /** Also resets the live rows that differ. */
  OVERWRITE
}
