package dev.pgleap.basebackup;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * What a reader of backups needs of {@code global/pg_control}.
 *
 * @param version 1300 for PostgreSQL 13 to 16, then 1700 and 1800
 * @param usualBlocks whether blocks and segments have the sizes of a default build
 */
record ControlFile(
    long systemIdentifier,
    int version,
    boolean usualBlocks,
    int walPageBytes,
    int walSegmentBytes,
    boolean dataChecksums) {
  static final int BYTES = 8192;
  static final int FIRST_INCREMENTAL_VERSION = 1700;

  static ControlFile parse(byte[] bytes) throws Malformed {
    Malformed.unless(bytes.length == BYTES, "it is not " + BYTES + " bytes long");
    ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int version = file.getInt(8);
    int checked =
        switch (version) {
          case 1300, 1700 -> 288;
          case 1800 -> 292;
          default ->
              throw new Malformed(
                  "unexpected control file version %d; pgleap knows those of PostgreSQL 13 to 18"
                      .formatted(version));
        };
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, checked);
    Malformed.unless((int) crc.getValue() == file.getInt(checked), "its CRC is incorrect");
    int walPage = file.getInt(224);
    int walSegment = file.getInt(228);
    Malformed.unless(
        isPowerOfTwo(walPage, 1 << 10, 1 << 16) && isPowerOfTwo(walSegment, 1 << 20, 1 << 30),
        "its WAL sizes are invalid");
    return new ControlFile(
        file.getLong(0),
        version,
        file.getInt(216) == Pages.BYTES && file.getInt(220) == Pages.PER_SEGMENT,
        walPage,
        walSegment,
        file.getInt(252) != 0);
  }

  private static boolean isPowerOfTwo(int value, int least, int most) {
    return Integer.bitCount(value) == 1 && value >= least && value <= most;
  }
}
