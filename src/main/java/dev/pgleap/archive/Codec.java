package dev.pgleap.archive;

import dev.pgleap.api.Compression;

/** The ways in which one stream of bytes is stored. */
enum Codec {
  NONE("", "stored"),
  ZLIB("", "gzip"),
  GZIP(".gz", "gzip"),
  LZ4(".lz4", "lz4"),
  ZSTD(".zst", "zstd"),
  XZ("", "xz"),
  BZIP2("", "bzip2");

  /** What a directory archive adds to the name of such a file. */
  final String suffix;

  /** The name that people know. */
  final String label;

  Codec(String suffix, String label) {
    this.suffix = suffix;
    this.label = label;
  }

  static Codec ofCustom(Compression compression) {
    return switch (compression) {
      case NONE -> NONE;
      case GZIP -> ZLIB;
      case LZ4 -> LZ4;
      case ZSTD -> ZSTD;
    };
  }

  /** Whether what pg_dump writes in this way has a checksum. */
  boolean checksummed() {
    return this == ZLIB || this == GZIP;
  }
}
