package dev.pgleap.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.Entry;
import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GapAfterTocTest {
  /** A search finds every block all the same, but a restore stops at the stray byte. */
  @ParameterizedTest
  @ValueSource(chars = {0x10, 0x01})
  void aByteBeforeTheFirstBlockIsDamage(char stray, @TempDir Path folder) throws IOException {
    Path sound = Fixtures.archive("small-gzip-piped.dump");
    StringBuilder bytes = new StringBuilder(Files.readString(sound, ISO_8859_1));
    try (Archive archive = Archive.open(sound)) {
      int id = archive.entries().stream().filter(Entry::hasData).findFirst().orElseThrow().id();
      bytes.insert(bytes.indexOf("\1\0" + (char) (id & 0xff) + (char) (id >> 8) + "\0\0"), stray);
    }
    Path damaged = Files.writeString(folder.resolve("gap.dump"), bytes, ISO_8859_1);
    try (Archive archive = Archive.open(damaged)) {
      assertThat(archive.verify().intact()).isFalse();
    }
  }
}
