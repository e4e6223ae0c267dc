package dev.pgleap.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.Archive;
import dev.pgleap.api.Verification;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code verify} downloads a dump without offsets once, unless it has to get past damage. */
class VerifyCostTest {
  private static final Path PIPED =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TABLE a AS SELECT repeat(md5(n::text), 32) FROM generate_series(1, 4000) n;
              CREATE TABLE b AS SELECT 'middle' AS word;
              CREATE TABLE c AS TABLE a;
              CREATE TABLE d AS TABLE a LIMIT 1""")
          .dumpPiped(Scratch.folder().resolve("piped"), "-Z0");

  @Test
  void aSoundDumpIsDownloadedOnce() throws IOException {
    try (ObjectServer store = new ObjectServer(PIPED);
        Archive archive = Archive.open(URI.create(store.url()))) {
      Verification found = archive.verify();
      assertThat(found.intact()).isTrue();
      assertThat(found.rows()).isEqualTo(8002);
      assertThat(store.bytesSent()).isLessThan(Files.size(PIPED) * 5 / 4);
    }
  }

  @Test
  void tablesBehindDamagedFramingAreStillChecked(@TempDir Path folder) throws IOException {
    byte[] bytes = Files.readAllBytes(PIPED);
    int row = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("middle");
    Arrays.fill(bytes, row - 5, row, (byte) 0xff);
    try (ObjectServer store = new ObjectServer(Files.write(folder.resolve("damaged"), bytes));
        Archive archive = Archive.open(URI.create(store.url()))) {
      Verification found = archive.verify();
      assertThat(found.damage()).hasSize(1);
      assertThat(found.rows()).isEqualTo(8001);
    }
  }
}
