package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksumsTest {
  @ParameterizedTest
  @CsvSource({"0, E706", "131072, E708"})
  void aPagesChecksumDependsOnItsPlace(long block, String checksum) {
    ByteBuffer page = ByteBuffer.allocate(Pages.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    IntStream.range(0, Pages.BYTES).forEach(at -> page.put(at, (byte) at));
    page.putChar(8, (char) Integer.parseInt(checksum, 16));

    assertThat(new Pages().check(page.asIntBuffer(), block)).isEqualTo(Pages.State.SOUND);
    assertThat(new Pages().check(page.asIntBuffer(), block + 1)).isEqualTo(Pages.State.FAILS);
  }

  @Test
  void piecesInAnyOrderGiveTheCrcOfTheWhole() {
    Random random = new Random(1);
    byte[] file = new byte[300_001];
    random.nextBytes(file);
    List<int[]> pieces = new ArrayList<>();
    for (int at = 0, length; at < file.length; at += length) {
      length = Math.min(random.nextInt(9000), file.length - at);
      pieces.add(new int[] {at, length});
    }
    Collections.shuffle(pieces, random);
    ScatteredCrc scattered = new ScatteredCrc(file.length);
    pieces.forEach(piece -> scattered.add(piece[0], ByteBuffer.wrap(file, piece[0], piece[1])));

    CRC32C whole = new CRC32C();
    whole.update(file);
    assertThat(scattered.value()).isEqualTo((int) whole.getValue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"Path": "a", "Size": 1, "Mode": 1}                   | unknown key
          {"Path": "a", "Encoded-Path": "61", "Size": 1}        | two paths
          {"Size": 1}                                           | lacks its Path
          {"Path": "a"}                                         | lacks its Size
          {"Path": "a", "Size": 1}, {"Path": "a", "Size": 1}    | duplicate
          {"Path": "a/../../b", "Size": 1}                      | unsafe
          {"Encoded-Path": "6", "Size": 1}                      | could not parse
          {"Path": "a", "Size": 1, "Checksum": "00000000"}      | invalid size or checksum
          {"Path": "a", "Size": 1, "Checksum-Algorithm": "MD5"} | unrecognized
          """)
  void aManifestWithTheRightChecksumMayStillBeMalformed(String files, String words) {
    String text = "{\"PostgreSQL-Backup-Manifest-Version\": 1, \"Files\": [" + files + "],";
    assertThatThrownBy(() -> Parsers.manifest(text.getBytes(UTF_8)))
        .isInstanceOf(Malformed.class)
        .hasMessageContaining(words);
  }
}
