package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyCommandTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"gzip, matches its checksums", "zstd, the contents are not checksummed"})
  void saysWhatIntactMeansForTheCodec(String codec, String meaning) {
    Path archive = Fixtures.archive("small-" + codec + "-piped.dump");
    assertThat(Pgleap.run("verify", archive).succeeded().out())
        .contains("is intact: 4 tables, 205 rows, 0 large objects", meaning);
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "piped"})
  void namesEachDamagedTableFromAFileAndAPipe(String how) throws IOException {
    Path cut = cut("small-none-" + how + ".dump", -1000);
    Result piped = Pgleap.runWith(Map.of(), Files.readAllBytes(cut), "verify").exited(1);
    for (Result result : new Result[] {Pgleap.run("verify", cut).exited(1), piped}) {
      assertThat(result.out())
          .contains("is damaged", "public.orders: damaged at byte ", "public.tags: damaged at ")
          .contains("Sound: 1 table, 3 rows");
      assertThat(result.err()).contains("public.orders", "public.tags", "end of file", "--salvage");
    }
  }

  @Test
  void jsonListsTheDamageAlsoOfTheTableOfContents() throws IOException {
    assertThat(Pgleap.run("verify", "--json", cut("small-gzip-file.dump", -3)).exited(1).out())
        .containsIgnoringWhitespaces("\"intact\": false", "\"tables\": 3", "\"name\": \"tags\"");
    assertThat(Pgleap.run("verify", "--json", cut("small.tar", 900)).exited(1).out())
        .containsIgnoringWhitespaces("\"intact\": false", "\"offset\": 900");
  }

  @Test
  void verifiesInASmallHeapFromProcessSubstitution() {
    Result result =
        Pgleap.isolated(
                Command.bash(
                    "JAVA_OPTS=-Xmx32m \"$1\" verify <(gzip < \"$2\")",
                    Pgleap.LAUNCHER,
                    Fixtures.archive("rich-9.5.tar")))
            .run();
    assertThat(result.succeeded().out()).contains("is intact");
  }

  /** A copy of a given length, or with a negative one that much shorter. */
  private Path cut(String name, int length) throws IOException {
    byte[] bytes = Files.readAllBytes(Fixtures.archive(name));
    return Files.write(
        folder.resolve(name), Arrays.copyOf(bytes, Math.floorMod(length, bytes.length)));
  }
}
