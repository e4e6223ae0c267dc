package dev.pgleap.codec;

import dev.pgleap.api.Compression;
import java.util.HexFormat;
import java.util.stream.Stream;

/** The ways in which one stream of bytes is stored. */
public enum Codec {
  NONE("", "stored", ""),
  ZLIB("", "gzip", ""),
  GZIP(".gz", "gzip", "1f8b"),
  LZ4(".lz4", "lz4", "04224d18|02214c18"),
  ZSTD(".zst", "zstd", ""),
  /** With any window, for a file around an archive. pzstd starts one with a skippable frame. */
  ZSTD_LONG("", "zstd", "28b52ffd|5.2a4d18"),
  XZ("", "xz", "fd377a585a00"),
  BZIP2("", "bzip2", "425a68");

  /** What a directory archive adds to the name of such a file. */
  public final String suffix;

  /** The name that people know. */
  final String label;

  /** A pattern for the first bytes of such a file, in hexadecimal. */
  private final String magic;

  Codec(String suffix, String label, String magic) {
    this.suffix = suffix;
    this.label = label;
    this.magic = magic;
  }

  public static Codec ofCustom(Compression compression) {
    return switch (compression) {
      case NONE -> NONE;
      case GZIP -> ZLIB;
      case LZ4 -> LZ4;
      case ZSTD -> ZSTD;
    };
  }

  /** The compression that a file's first bytes announce. */
  public static Codec ofFile(byte[] head) {
    String hex = HexFormat.of().formatHex(head);
    return Stream.of(values())
        .filter(codec -> !codec.magic.isEmpty() && hex.matches("(" + codec.magic + ").*"))
        .findFirst()
        .orElse(NONE);
  }

  /** Whether what pg_dump writes in this way has a checksum. */
  public boolean checksummed() {
    return this == ZLIB || this == GZIP;
  }
}
