package dev.pgleap.api;

/** The containers that pg_dump writes. */
public enum ArchiveFormat {
  /** One file, from {@code pg_dump -Fc}. */
  CUSTOM,
  /** A folder with a file per table, from {@code pg_dump -Fd}. */
  DIRECTORY,
  /** A tar file, from {@code pg_dump -Ft}. */
  TAR,
  /** An SQL script, from {@code pg_dump -Fp}, {@code pg_dumpall} or {@code pg_restore -f}. */
  PLAIN
}
