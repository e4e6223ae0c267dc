package dev.pgleap.api;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a physical backup says about itself. Only pgleap implements this interface. */
public interface BackupInfo {
  /** {@return the backup's location, free of secrets} */
  String name();

  /** {@return {@code plain} or {@code tar}} */
  String format();

  /** {@return the compression of its base tar, such as {@code zstd}, or {@code none}} */
  String compression();

  /** {@return the server's major version; empty if a large tar would have to be read for it} */
  Optional<String> serverVersion();

  /** {@return whether pages have checksums; empty if a large tar would have to be read for it} */
  Optional<Boolean> dataChecksums();

  /** {@return the cluster's system identifier, in decimal} */
  Optional<String> systemIdentifier();

  /** {@return the text given to pg_basebackup's {@code --label}} */
  String label();

  /** {@return when the backup began, as the server wrote it} */
  String startTime();

  /** {@return the timeline on which it began} */
  long timeline();

  /** {@return the WAL position at which it began} */
  String startLsn();

  /** {@return the WAL position that recovery must reach; empty without a manifest} */
  Optional<String> endLsn();

  /** {@return the start of the backup that this one builds on; empty for a full backup} */
  Optional<String> incrementalFrom();

  /** {@return how many files the manifest lists} */
  long files();

  /** {@return the size of those files, decompressed} */
  long bytes();

  /** {@return the algorithms of the manifest's file checksums} */
  Set<ManifestChecksum> manifestChecksums();

  /** {@return by OID, the folder of each tablespace that a combination has to relocate} */
  Map<String, String> tablespaces();
}
