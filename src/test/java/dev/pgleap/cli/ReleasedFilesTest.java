package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.io.Probe;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the released program stored is still used, where ignoring it would only be slower. */
class ReleasedFilesTest {
  private static final Path STORED = Fixtures.ROOT.resolve("fixtures/stored");

  @Test
  void anOffsetIndexOfVersion1FindsTheTable() {
    List<Object> script =
        List.of("--restrict-key=k", "-t", "tags", "-f", "-", STORED.resolve("index-v1.dump"));

    Result result = Pgleap.run("--io-stats", script).succeeded();

    assertThat(result.out()).isEqualTo(Postgres.pgRestore(script).succeeded().out());
    assertThat(result.err()).contains("locator=index").doesNotContain("warning");
  }

  @Test
  void aProbeOfVersion1GivesItsSettings(@TempDir Path cacheHome) throws IOException {
    // A probe belongs to one file system, so the sample gets the name of this one.
    String device = Files.getFileStore(cacheHome) + " " + Files.getFileStore(cacheHome).type();
    String sample = Files.readString(STORED.resolve("probe-v1.properties"));
    Path cache = ReadArguments.probeCache(Map.of("XDG_CACHE_HOME", cacheHome.toString()));
    Files.writeString(
        Files.createDirectory(cacheHome.resolve("pgleap"))
            .resolve("probe-%x.properties".formatted(device.hashCode())),
        sample.replace("/ (/dev/vda) ext4", device));

    assertThat(Probe.load(cache, cacheHome))
        .contains(new Probe(128 << 10, true, true, 16, 1 << 20));
  }
}
