package dev.pgleap.api;

/** How rows travel to a database. The stored values are the same either way. */
public enum CopyFormat {
  /** Binary for the tables where that saves time. */
  AUTO,
  /** As the archive has them. */
  TEXT,
  /** Binary for every table that allows it, however small. */
  BINARY
}
