package dev.pgleap.check;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import dev.pgleap.toc.DataLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepackTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"none.piped", "gzip.piped", "lz4.piped", "gzip.redirected", "zstd.file"})
  void givesTheFileThatPgDumpWouldHaveWritten(String name) throws IOException {
    byte[] copy = Files.readAllBytes(repack(TinyArchives.get(name)));
    byte[] direct = Files.readAllBytes(TinyArchives.get(name.replaceAll("\\..*", ".file")));
    int afterCreationTime = 47;
    assertThat(Arrays.copyOfRange(copy, afterCreationTime, copy.length))
        .isEqualTo(Arrays.copyOfRange(direct, afterCreationTime, direct.length));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void stockPgRestoreRestoresTheCopy(int jobs) throws IOException {
    Database source = Server.shared().newDatabase().load("small");
    Path copy = repack(source.dumpPiped(folder.resolve("piped.dump")));
    try (Container container = Contents.open(copy)) {
      assertThat(Contents.withData(container))
          .hasSize(4)
          .allMatch(entry -> entry.location() instanceof DataLocation.At);
    }
    Database target = Server.shared().newDatabase();
    Postgres.pgRestore("-j", jobs, "-d", target.conninfo(), copy).succeeded();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void leavesOutAnAppendedDumpAndSaysSo() throws IOException {
    Path archive = TinyArchives.copy("gzip.piped", folder);
    long size = Files.size(archive);
    Files.write(archive, Files.readAllBytes(archive), APPEND);
    Path copy = folder.resolve("copy");
    assertThat(Pgleap.run("repack", archive, "-o", copy).succeeded().err()).contains("more dumps");
    assertThat(copy).hasSize(size);
  }

  @Test
  void writesNothingForAnArchiveThatIsTruncatedOrNotCustom() throws IOException {
    byte[] bytes = Files.readAllBytes(TinyArchives.get("gzip.file"));
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 3));
    for (Path archive : List.of(cut, Fixtures.archive("small.tar"))) {
      Pgleap.run("repack", archive, "-o", folder.resolve("copy")).exited(1);
      assertThat(folder.toFile().list()).containsExactly("cut");
    }
  }

  private Path repack(Path archive) {
    Path copy = folder.resolve("repacked.dump");
    Pgleap.run("repack", archive, "-o", copy).succeeded();
    return copy;
  }
}
