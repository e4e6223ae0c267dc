package dev.pgleap.api;

/** How pg_dump compressed an archive's data. */
public enum Compression {
  /** Stored as it is. */
  NONE,
  /** Deflate, the only codec that pg_dump writes with a checksum. */
  GZIP,
  /** LZ4 frames. */
  LZ4,
  /** Zstandard frames. */
  ZSTD
}
