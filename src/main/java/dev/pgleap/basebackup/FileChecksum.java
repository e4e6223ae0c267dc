package dev.pgleap.basebackup;

import dev.pgleap.api.ManifestChecksum;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Computes a file's checksum as a manifest spells it. For one thread at a time. */
final class FileChecksum {
  final ManifestChecksum algorithm;
  private final CRC32C crc = new CRC32C();
  private final @Nullable MessageDigest digest;

  FileChecksum(ManifestChecksum algorithm) {
    this.algorithm = algorithm;
    String name = algorithm.name();
    digest = name.startsWith("SHA") ? DigestUtils.getDigest("SHA-" + name.substring(3)) : null;
  }

  static int hexDigits(ManifestChecksum algorithm) {
    return switch (algorithm) {
      case NONE -> 0;
      case CRC32C -> 8;
      default -> Integer.parseInt(algorithm.name().substring(3)) / 4;
    };
  }

  /** A manifest has a CRC's low byte first. */
  static String hexOfCrc(int crc) {
    return HexFormat.of().toHexDigits(Integer.reverseBytes(crc));
  }

  /** Leaves the buffer's position alone. */
  void update(ByteBuffer bytes) {
    if (digest == null) {
      crc.update(bytes.duplicate());
    } else {
      digest.update(bytes.duplicate());
    }
  }

  String hex() {
    return digest == null
        ? hexOfCrc((int) crc.getValue())
        : HexFormat.of().formatHex(digest.digest());
  }
}
