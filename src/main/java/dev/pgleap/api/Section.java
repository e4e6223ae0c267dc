package dev.pgleap.api;

/** The part of a dump that an entry belongs to. */
public enum Section {
  /** Comments and privileges, which go with the entry before them. */
  NONE,
  /** Definitions that rows need. */
  PRE_DATA,
  /** Rows, large objects and sequence values. */
  DATA,
  /** Indexes, constraints, triggers and whatever else is built after the rows. */
  POST_DATA
}
