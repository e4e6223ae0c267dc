package dev.pgleap.api;

/** The algorithms by which a backup's manifest can checksum a file. */
public enum ManifestChecksum {
  /** No checksum. */
  NONE,
  /** CRC-32C, the default. */
  CRC32C,
  /** SHA-224. */
  SHA224,
  /** SHA-256. */
  SHA256,
  /** SHA-384. */
  SHA384,
  /** SHA-512. */
  SHA512
}
