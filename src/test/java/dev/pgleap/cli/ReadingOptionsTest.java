package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.SkipStrategy;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that steer reading, {@code --io-stats} and {@code pgleap index}. */
class ReadingOptionsTest {
  private static final List<String> LAST_TABLE =
      List.of("--restrict-key=k", "-f", "-", "-t", "tags");
  private static final Path PIPED = Fixtures.archive("small-none-piped.dump");

  @TempDir Path folder;

  /** A user's own strategy. */
  public static final class Restless implements SkipStrategy {
    @Override
    public Move choose(long gapBytes) {
      return Move.SEEK;
    }
  }

  private static void assertScript(Result result) {
    assertThat(result.succeeded().out()).isEqualTo(Postgres.pgRestore(LAST_TABLE, PIPED).out());
  }

  @ParameterizedTest
  @CsvSource({
    "--skip=seek, locator=walk skip=seek",
    "--skip=read, locator=walk skip=read",
    "--skip-distance=1kB, locator=walk skip=hybrid",
    "--skip=read --locate=tail, locator=tail skip=read",
    "--locate=parallel --io-concurrency=2 --io-combine-limit=512, locator=parallel",
    "--locate=leap, 'warning: the leap locator does not apply, because'",
    "--locate=trailer, 'warning: the trailer locator does not apply, because'",
    "--locate=tail -v, 'locating data by: tail'"
  })
  void eachChoiceGivesTheScriptOfPgRestore(String options, String said) {
    Result result = Pgleap.run(LAST_TABLE, List.of(options.split(" ", -1)), "--io-stats", PIPED);
    assertThat(result.succeeded().err()).contains(said);
    if (!options.endsWith("-v")) {
      assertScript(result);
    }
  }

  @Test
  void statisticsComeLastAsOneJsonObject() {
    assertThat(Pgleap.run(LAST_TABLE, "--io-stats=json", "--locate=leap", PIPED).err().lines())
        .last()
        .asString()
        .matches(
            "\\{\"locator\":\"walk\",\"skip\":\"hybrid\",\"prefetch\":false,\"direct_io\":false,"
                + "\"reads\":1,\"seeks\":0,\"bytes_walked\":\\d+,\"bytes_requested\":\\d+,"
                + "\"bytes_from_storage\":(\\d+|null),\"seconds\":[\\d.]+,\"decoder\":\"\\w+\"}");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void statisticsShowWhatThePlatformGave() throws IOException {
    assertThat(Pgleap.run(LAST_TABLE, "--prefetch=on", "--io-stats", PIPED).err())
        .contains("prefetch=on");
    Path inMemory = Files.createTempFile(Path.of("/dev/shm"), "pgleap", ".dump");
    try {
      Files.write(inMemory, Files.readAllBytes(PIPED));
      Result result = Pgleap.run(LAST_TABLE, "--direct-io=on", "--io-stats", inMemory);
      assertScript(result);
      assertThat(result.err()).contains("direct_io=off");
    } finally {
      Files.delete(inMemory);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--skip=fast",
        "--skip-distance=1.5M",
        "--locate=guess",
        "--prefetch=yes",
        "--io-concurrency=0",
        "--io-combine-limit=8G",
        "--io-stats=xml"
      })
  void aBadValueIsNamedWithTheChoices(String option) {
    String[] parts = option.split("=", 2);
    assertThat(Pgleap.run(LAST_TABLE, option, PIPED).exited(1).err())
        .contains("invalid value \"" + parts[1] + "\" for option " + parts[0], "hint: ");
  }

  @Test
  void aStrategyOfOnesOwnIsFoundByName() throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(SkipStrategy.class.getName()), Restless.class.getName());
    String classpath = folder + ":" + Fixtures.ROOT.resolve("target/test-classes");
    Result result =
        Pgleap.command(LAST_TABLE, "--skip=Restless", "--io-stats", PIPED)
            .env("PGLEAP_CLASSPATH", classpath)
            .run();
    assertScript(result);
    assertThat(result.err()).contains("skip=Restless");
  }

  @Test
  void anIndexIsWrittenBesideTheArchiveAndPickedUp() throws IOException {
    Path archive = Files.copy(PIPED, folder.resolve("a.dump"));
    Pgleap.run("index", archive).succeeded();
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a.dump", "a.dump.pgleap-index");
    Result result = Pgleap.run(LAST_TABLE, "--io-stats", archive);
    assertScript(result);
    assertThat(result.err()).contains("locator=index", "bytes_walked=0");
  }

  @Test
  void whatCannotBeIndexedSaysWhy() throws IOException {
    byte[] archive = Files.readAllBytes(PIPED);
    assertThat(Pgleap.runWith(Map.of(), archive, "index").exited(1).err()).contains("needs -o");
    assertThat(
            Pgleap.runWith(Map.of(), archive, "index", "-o", folder.resolve("i")).exited(1).err())
        .contains("cannot seek");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @Tag("slow")
  @EnabledOnOs(OS.LINUX)
  @ValueSource(strings = {"--prefetch=off", "--prefetch=on", "--direct-io=on"})
  void interruptedReadsAreRetriedAndFailedOnesReported(String route) {
    assertScript(withInjected("error=EINTR:when=2+2", route));
    assertThat(withInjected("error=EIO:when=3+", route).exited(1).err())
        .contains("could not read from input file: Input/output error");
  }

  private Result withInjected(String fault, String route) {
    List<Object> strace =
        List.of(
            Tools.find("strace"),
            "-f",
            "-o",
            folder.resolve("trace"),
            "-P",
            PIPED,
            "-e",
            "trace=pread64");
    List<String> reading =
        List.of("--skip=read", "--io-combine-limit=512", "--io-concurrency=1", route);
    Result result =
        Pgleap.isolated(
                Command.of(
                    strace,
                    "-e",
                    "inject=pread64:" + fault,
                    Pgleap.LAUNCHER,
                    LAST_TABLE,
                    reading,
                    PIPED))
            .run();
    assertThat(folder.resolve("trace")).content().contains("INJECTED");
    return result;
  }
}
