package dev.pgleap.restore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Spoils archives in place. */
final class Damage {
  private Damage() {}

  /** Cuts an uncompressed archive off where some text of its rows starts. */
  static Path cutAt(Path archive, String text) throws IOException {
    byte[] bytes = Files.readAllBytes(archive);
    return Files.write(archive, Arrays.copyOf(bytes, find(bytes, text)));
  }

  /** Zeroes some bytes of an uncompressed archive, chunk headers among them. */
  static Path wipeAt(Path archive, String text, int length) throws IOException {
    byte[] bytes = Files.readAllBytes(archive);
    int start = find(bytes, text);
    Arrays.fill(bytes, start, start + length, (byte) 0);
    return Files.write(archive, bytes);
  }

  /** Changes the checksum of the last table of a piped gzip archive, and none of its rows. */
  static Path spoilLastChecksum(Path archive) throws IOException {
    byte[] bytes = Files.readAllBytes(archive);
    int closingChunkHeader = 5;
    bytes[bytes.length - closingChunkHeader - 1] ^= 1;
    return Files.write(archive, bytes);
  }

  private static int find(byte[] bytes, String text) {
    int at = new String(bytes, ISO_8859_1).indexOf(text);
    if (at < 0) {
      throw new AssertionError("the archive does not hold " + text);
    }
    return at;
  }
}
