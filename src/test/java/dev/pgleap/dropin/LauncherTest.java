package dev.pgleap.dropin;

import static dev.pgleap.dropin.Judge.SCRIPT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** bin/pgleap as a real process, in the surroundings that scripts give it. */
class LauncherTest {
  private static final Path SMALL = Fixtures.archive("small-gzip-piped.dump");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"small-lz4-piped.dump", "small-zstd.dir", "small.tar"})
  void nativeLibrariesLoadWithoutAWordFromTheJvm(String name) {
    Path archive = Fixtures.archive(name);
    Result ours = Pgleap.command(SCRIPT, "--prefetch=on", archive).run();

    Judge.assertSameOutput(Postgres.pgRestore(SCRIPT, archive).succeeded(), ours);
    assertThat(ours.err()).isEmpty();
  }

  @Test
  void standsInForPgRestoreThroughSymlinks() throws IOException {
    Path links = Files.createDirectory(folder.resolve("with space"));
    Files.createSymbolicLink(links.resolve("first"), Pgleap.LAUNCHER);
    Files.createSymbolicLink(links.resolve("pg_restore"), Path.of("first"));
    // Under this name, a first argument is never a subcommand.
    Files.copy(SMALL, folder.resolve("verify"));
    Database target = Server.shared().newDatabase();
    Command restoreTwice =
        Command.bash(
            "PATH=$1:$PATH; pg_restore verify -d $2; pg_restore -d $2 -t tags < verify",
            links,
            target.name());

    Result result =
        Pgleap.isolated(restoreTwice)
            .directory(folder)
            .env(target.environment())
            .env("PGHOST", Server.shared().socketFolder())
            .run();

    assertThat(result.exited(1).err())
        .startsWith("pg_restore: error: could not execute query: ERROR:  relation \"tags\"")
        .endsWith("pg_restore: warning: errors ignored on restore: 2\n");
    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "LC_ALL=C", "LANG=POSIX", "LANG=xx_XX.UTF-8", "LANG=C.UTF-8 LC_TIME=xx_XX"})
  void nonAsciiNamesWorkAsUnderCron(String locale) throws IOException {
    Path archive = Files.copy(Fixtures.archive("rich-18.dump"), folder.resolve("дамп.dump"));
    Path script = folder.resolve("größe.sql");
    List<Object> arguments = List.of("--restrict-key=k", "-t", "größe_日本", archive, "-f");
    List<String> environment =
        List.of("PATH=/usr/bin:/bin", "JAVA_HOME=" + System.getProperty("java.home"));

    Result result =
        Command.of("env", "-i", environment, OptionSets.words(locale))
            .with(Pgleap.LAUNCHER, arguments, script)
            .run();

    assertThat(result.succeeded().err()).isEmpty();
    assertThat(Files.readString(script))
        .contains("COPY public.\"größe_日本\"")
        .isEqualTo(Postgres.pgRestore(arguments, "-").out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xmx48m  -XX:+UseG1GC", "-XX:+UseParallelGC -Xms40m", "-Xmx40g"})
  void javaOptionsDoNotClashWithOurs(String options) {
    Result ours = Pgleap.command("-l", SMALL).env("JAVA_OPTS", options).run();

    Judge.assertSameOutput(Postgres.pgRestore("-l", SMALL), ours);
    assertThat(ours.err()).isEmpty();
  }

  @Test
  void aJvmThatCannotStartSaysSoOnStandardError() {
    Result result = Pgleap.command("-l", SMALL).env("JAVA_OPTS", "-Xmx1k").run().exited(1);

    assertThat(result.err()).contains("heap");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aMissingJvmIsExplained() {
    Result result = Pgleap.command("--version").env("JAVA_HOME", folder).run().exited(1);
    assertThat(result.err()).startsWith("pgleap: error: no java found");
  }

  @Test
  void theMainClassComesFromTheClassDataArchive() {
    assumeFalse(Pgleap.LAUNCHER.toString().contains(" "), "JDK 17 saves no class from such a path");
    Result result = Pgleap.command("--version").env("JAVA_OPTS", "-Xlog:class+load:stderr").run();
    assertThat(result.err()).contains("dev.pgleap.cli.Main source: shared objects file");
  }
}
