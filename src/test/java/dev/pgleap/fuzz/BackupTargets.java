package dev.pgleap.fuzz;

import dev.pgleap.basebackup.Parsers;
import java.io.IOException;
import java.nio.file.Path;

/** The files of a physical backup. */
final class BackupTargets {
  private BackupTargets() {}

  /** Each parser gives a result that keeps its property, or a clear error. */
  @FuzzTarget(
      examples = {
        """
        { "PostgreSQL-Backup-Manifest-Version": 2, "System-Identifier": 18446744073709551615,
        "Files": [{ "Path": "a/b", "Size": 3, "Checksum-Algorithm": "CRC32C", "Checksum": "994e7be2" },
        { "Encoded-Path": "636166e9", "Size": 0 }],
        "WAL-Ranges": [{ "Timeline": 1, "Start-LSN": "0/2C00028", "End-LSN": "0/2C00120" }],\
        """,
        """
        START WAL LOCATION: 0/3400028 (file 000000010000000000000034)
        START TIMELINE: 1
        INCREMENTAL FROM LSN: 0/2C00028
        INCREMENTAL FROM TLI: 1
        """,
        "16384 /a\\\\b\\\nc\n",
        "\2\0\0\0\7\0\0\0\1\0\0\0\5\0\0\0"
      })
  static void basebackup(byte[] input, Path folder) throws IOException {
    Outcome.of(() -> Parsers.manifest(input));
    Outcome.of(() -> Parsers.label(input));
    Outcome.of(() -> Parsers.tablespaceMap(input));
    Outcome.of(() -> Parsers.incrementalHeader(input));
    Outcome.of(() -> Parsers.wal(input));
  }
}
