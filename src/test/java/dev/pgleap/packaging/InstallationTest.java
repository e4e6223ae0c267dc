package dev.pgleap.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Running;
import dev.pgleap.testing.Server;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.xz.XZCompressorOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways from a fresh clone to a working pgleap. */
@Tag("slow")
class InstallationTest {
  @TempDir Path folder;

  @Test
  void firstRunsAtOnceBuildOnceAndAChangedSourceBuildsAgain() throws IOException {
    Checkout checkout = Checkout.into(folder.resolve("a clone"));
    Path archive = Fixtures.archive("small-zstd-piped.dump");
    Command list =
        Command.of(checkout.folder().resolve("bin/pgleap"), "-l")
            .directory(folder)
            .stdinFrom(archive)
            .timeout(Checkout.BUILD_TIME);

    List<Running> started = Stream.generate(list::start).limit(3).toList();
    List<Result> runs = started.stream().map(Running::await).map(Result::succeeded).toList();
    assertThat(runs).map(Result::out).containsOnly(Postgres.pgRestore("-l", archive).out());
    assertThat(runs).filteredOn(run -> run.err().contains("building")).hasSize(1);
    assertThat(list.run().succeeded().err()).isEmpty();

    Files.writeString(checkout.folder().resolve("src/main/java/dev/pgleap/Broken.java"), "class {");
    Result broken = list.run().exited(1);
    assertThat(broken.err()).contains("Broken.java", "the build failed");
    assertThat(broken.out()).isEmpty();
  }

  @Test
  void anInstallationOutlivesItsClone() throws IOException {
    Checkout checkout = Checkout.into(folder.resolve("clone"));
    Path stale =
        Files.createDirectories(folder.resolve("my prefix/lib/pgleap/lib")).resolve("old.jar");
    Files.createFile(stale);

    Checkout.assertBuilds(
        Command.of("clone/bin/install", "my prefix")
            .directory(folder)
            .timeout(Checkout.BUILD_TIME));
    Checkout moved = checkout.movedAway();

    assertThat(moved.tarball()).exists();
    assertThat(stale).doesNotExist();
    Checkout.assertRestoresATable(folder.resolve("my prefix"));
    assertNeedsNoTemporaryFolder(folder.resolve("my prefix/bin/pgleap"));
  }

  /** Not even root can make a file in /proc. Prefetching takes JNA. */
  private static void assertNeedsNoTemporaryFolder(Path pgleap) {
    Path archive = Fixtures.archive("small-zstd-piped.dump");
    Result result =
        Command.of(pgleap, "-f-", "-t", "tags", "--prefetch=on", "--io-stats", archive)
            .env("TMPDIR", "/proc")
            .env("JAVA_OPTS", "-Djna.tmpdir=/proc")
            .run()
            .succeeded();
    assertThat(result.out()).contains("urgent");
    assertThat(result.err()).contains("prefetch=on").hasLineCount(1);
  }

  @Test
  void twoBuildsGiveTheSameBytes() {
    Checkout one = Checkout.into(folder.resolve("one"));
    Checkout other = Checkout.into(folder.resolve("another"));
    Command.of("chmod", "-R", "g+w", other.folder()).run().succeeded();

    Checkout.assertBuilds(Checkout.maven(one.folder(), "package").env("TZ", "Pacific/Auckland"));
    Checkout.assertBuilds(Checkout.maven(other.folder(), "package").env("TZ", "America/Lima"));

    for (String jar : List.of("pgleap.jar", "pgleap-sources.jar", "pgleap-javadoc.jar")) {
      assertThat(Command.of("cmp", one.built(jar), other.built(jar)).run().out()).isEmpty();
      assertThat(one.built(jar)).isNotEmptyFile();
    }
    Command.of("cmp", one.tarball(), other.tarball()).run().succeeded();
  }

  @Test
  void aSeparateProjectUsesTheInstalledLibrary() throws IOException {
    Checkout checkout = Checkout.into(folder.resolve("clone"));
    Checkout.assertBuilds(Checkout.maven(checkout.folder(), "-Dmaven.javadoc.skip", "install"));
    Path project =
        Files.move(checkout.folder().resolve("src/test/consumer"), folder.resolve("app"));
    Command.of("rm", "-rf", checkout.folder()).run().succeeded();
    Checkout.assertBuilds(
        Checkout.maven(project, "-Dpgleap.version=" + System.getProperty("pgleap.version"))
            .with("compile", "dependency:build-classpath", "-Dmdep.outputFile=libraries"));
    String libraries = Files.readString(project.resolve("libraries"));
    String path = project.resolve("target/classes") + File.pathSeparator + libraries;
    assertThat(libraries).doesNotContain("picocli", "parquet", "slf4j");

    assertSeeds("--class-path", path, "example.Seed");
    assertSeeds("--module-path", path, "--module", "example/example.Seed");
  }

  /** Between them, the archives need each of the library's dependencies. */
  private void assertSeeds(Object... javaOptions) throws IOException {
    List<Path> archives = new ArrayList<>(Fixtures.archives("small-*-piped.dump"));
    archives.add(folder.resolve("small.tar.xz"));
    try (OutputStream xz = new XZCompressorOutputStream(Files.newOutputStream(archives.get(4)))) {
      Files.copy(Fixtures.archive("small.tar"), xz);
    }
    Database target = Server.shared().newDatabase();
    Path java = Path.of(System.getProperty("java.home"), "bin/java");

    Result result = Command.of(java, javaOptions, target.conninfo(), archives).run().succeeded();

    assertThat(result.out())
        .startsWith("{\"name\":\"gift\"}\n{\"name\":\"urgent\"}\ngift\nurgent\nprefetch true\n")
        .endsWith("gift\nurgent\n".repeat(archives.size() - 1));
    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }
}
