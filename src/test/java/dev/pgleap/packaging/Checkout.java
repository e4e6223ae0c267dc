package dev.pgleap.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A fresh git clone of the working copy, with its uncommitted changes. */
record Checkout(Path folder) {
  /** The first build on a machine downloads the plugins. */
  static final Duration BUILD_TIME = Duration.ofMinutes(10);

  private static final String CLONE =
      """
      mkdir "$2.origin"
      tar -C "$1" --exclude=./target --exclude=./.git -cf - . | tar -C "$2.origin" -xf -
      cd "$2.origin"
      git init -q
      git add -A
      git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm copy
      git clone -q "file://$PWD" "$2"
      rm -rf "$2.origin"
      """;

  static Checkout into(Path folder) {
    Command.bash(CLONE, Fixtures.ROOT, folder).run().succeeded();
    return new Checkout(folder);
  }

  static Command maven(Path project, Object... arguments) {
    return Command.of("mvn", "--batch-mode", "--quiet", "-Dmaven.test.skip", arguments)
        .directory(project)
        .timeout(BUILD_TIME);
  }

  static void assertBuilds(Command build) {
    Result result = build.run();
    assertThat(result.exitCode()).as("%s%s", result, result.out()).isZero();
  }

  /** Restores a table with the pgleap under a prefix, from a folder that is no checkout. */
  static void assertRestoresATable(Path prefix) {
    Database target = Server.shared().newDatabase();
    Command restore =
        Command.of(prefix.resolve("bin/pgleap"), "-d", target.conninfo(), "-t", "orders")
            .directory(prefix.getParent())
            .stdinFrom(Fixtures.archive("small-lz4-piped.dump"));

    assertThat(Pgleap.isolated(restore).run().succeeded().err()).isEmpty();
    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  Path built(String name) {
    return folder.resolve("target").resolve(name);
  }

  Path tarball() {
    return built("pgleap-" + System.getProperty("pgleap.version") + ".tar.gz");
  }

  Checkout movedAway() throws IOException {
    return new Checkout(Files.move(folder, folder.resolveSibling("moved away")));
  }
}
