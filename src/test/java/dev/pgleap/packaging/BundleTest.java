package dev.pgleap.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Certificates;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packages of {@code bin/package}: moved, read-only, and with nothing in the environment. */
@Tag("slow")
class BundleTest {
  private static final List<String> UNPRIVILEGED =
      Postgres.ROOT
          ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
          : List.of();

  @TempDir static Path folder;
  private static Path tarball;
  private static Path debianPackage;
  private static Path unpacked;

  /** Anyone may read and write here. */
  private static Path open;

  private static Server server;

  @BeforeAll
  static void buildAndUnpack() throws IOException {
    Checkout original = Checkout.into(folder.resolve("a checkout"));
    Command build = Command.of(original.folder().resolve("bin/package"));
    List<String> built =
        build.timeout(Checkout.BUILD_TIME).run().succeeded().out().lines().toList();
    Path moved = original.movedAway().folder();
    tarball = moved.resolve(built.get(0));
    debianPackage = moved.resolve(built.get(1));

    Path parent = Files.createDirectory(folder.resolve("un packed"));
    open = Files.createDirectory(folder.resolve("open"));
    Command.bash(
            "tar -xzf \"$1\" -C \"$2\"; chmod -R a-w \"$2\"; chmod 755 \"$3\"; chmod 777 \"$4\"",
            tarball,
            parent,
            folder,
            open)
        .run()
        .succeeded();
    try (Stream<Path> top = Files.list(parent)) {
      unpacked = parent.resolve("pgleap-" + System.getProperty("pgleap.version"));
      assertThat(top).containsExactly(unpacked);
    }
    String hba =
        """
        hostssl all scram 127.0.0.1/32 scram-sha-256
        host all postgres 127.0.0.1/32 trust
        host replication postgres 127.0.0.1/32 trust
        """;
    server =
        Server.builder()
            .set("ssl", "on")
            .set("summarize_wal", "on")
            .file("server.crt", Certificates.bytes("server.crt"))
            .file("server.key", Certificates.bytes("server.key"))
            .file("pg_hba.conf", hba.getBytes(UTF_8))
            .start();
    server.database("postgres").execute("CREATE USER scram SUPERUSER PASSWORD 'pw'");
  }

  @AfterAll
  static void cleanUp() {
    server.close();
    Command.of("chmod", "-R", "u+w", folder).run().succeeded();
  }

  @Test
  void isSmallAndHasEveryModuleThatTheLibraryNeeds() throws IOException {
    assertThat(Files.size(tarball)).isLessThan(90_000_000);
    Path app = unpacked.resolve("lib/pgleap");
    ModuleDescriptor library =
        ModuleFinder.of(app.resolve("pgleap.jar")).find("dev.pgleap").orElseThrow().descriptor();
    assertThat(app.resolve("runtime/release"))
        .content()
        .contains(
            library.requires().stream()
                .map(ModuleDescriptor.Requires::name)
                .filter(name -> name.matches("(java|jdk)\\..*"))
                .toList());
  }

  /** -Xshare:on fails where the class data does not fit. Not even root can make a file in /proc. */
  @Test
  void theFirstRunUsesTheClassDataAndUnpacksNothing() throws IOException {
    Path archive = Files.copy(Fixtures.archive("small-zstd-piped.dump"), open.resolve("Zoë.dump"));
    Result result =
        Command.of(UNPRIVILEGED, "env", "-i", "PATH=/nowhere", "TMPDIR=/proc")
            .with("JAVA_OPTS=-Xshare:on -Djna.tmpdir=/proc -Xlog:class+load:stderr")
            .with(unpacked.resolve("bin/pgleap"), "-f-", "--prefetch=on", "--io-stats", archive)
            .run()
            .succeeded();
    assertThat(result.out()).contains("urgent");
    assertThat(result.err()).contains("prefetch=on", "dev.pgleap.Archive source: shared objects");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Znone", "-Zgzip", "-Zlz4", "-Zzstd", "-Fp"})
  void restoresOverTlsAndScram(String option) {
    Database source = server.newDatabase().load("small");
    Database target = server.newDatabase();
    Path archive = source.dump(open.resolve("small" + option), option);
    String login = " user=scram password=pw sslmode=require channel_binding=require";
    assertThat(pgleap("-d", target.conninfo() + login, archive).err()).isEmpty();
    assertThat(target.snapshot()).isEqualTo(source.snapshot());
  }

  @Test
  void writesParquetAndHelp() throws IOException {
    Path archive = Files.copy(Fixtures.archive("small.tar"), open.resolve("small.tar"));
    Path file = open.resolve("orders.parquet");
    assertThat(pgleap("extract", archive, "-torders", "--format=parquet", "-o", file).err())
        .isEmpty();
    assertThat(Files.readAllBytes(file)).startsWith("PAR1".getBytes(UTF_8));
    assertThat(pgleap("--help").out()).contains("--with-dependents");
  }

  @Test
  void combinesAChain() {
    Database database = server.database("postgres");
    List<String> options = List.of("-d", database.conninfo(), "-cfast", "-N", "-D");
    Path full = open.resolve("full");
    Path later = open.resolve("later");
    server.postgres().command("pg_basebackup", options, full).run().succeeded();
    database.execute("CREATE TABLE newer AS SELECT 1");
    server
        .postgres()
        .command("pg_basebackup", options, later)
        .with("-i", full.resolve("backup_manifest"))
        .run()
        .succeeded();
    Command.of("chmod", "-R", "a+rX", full, later).run().succeeded();
    pgleap("combine", "-N", "-o", open.resolve("combined"), full, later);
    server.postgres().command("pg_verifybackup", open.resolve("combined")).run().succeeded();
  }

  @Test
  void theDebianPackageInstallsRunsAndIsRemoved() throws IOException {
    Path root = Files.createDirectory(folder.resolve("root"));
    Path records = Files.createDirectories(folder.resolve("dpkg/updates")).getParent();
    Files.createFile(records.resolve("status"));
    List<Object> dpkg =
        List.of(
            "env",
            "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
            "dpkg",
            "--instdir=" + root,
            "--admindir=" + records,
            "--log=/dev/null",
            "--force-not-root,depends");
    Command.of(dpkg, "--install", debianPackage).run().succeeded();
    try (Stream<Path> programs = Files.list(root.resolve("usr/bin"))) {
      assertThat(programs).containsExactly(root.resolve("usr/bin/pgleap"));
    }
    assertThat(root.resolve("usr/share/man/man1/pgleap.1.gz")).isNotEmptyFile();
    assertThat(root.resolve("usr/share/bash-completion/completions/pgleap")).isNotEmptyFile();
    Command list = Command.of("env", "-i", "JAVA_OPTS=-Xshare:on", root.resolve("usr/bin/pgleap"));
    assertThat(list.with("-l", Fixtures.archive("small.tar")).run().succeeded().out())
        .contains("TABLE DATA");
    Command.of(dpkg, "--purge", "pgleap").run().succeeded();
    assertThat(Command.of("find", folder, "-path", root + "/*").run().succeeded().out()).isEmpty();
  }

  private static Result pgleap(Object... arguments) {
    return Command.of(UNPRIVILEGED, "env", "-i", unpacked.resolve("bin/pgleap"), arguments)
        .directory(open)
        .run()
        .succeeded();
  }
}
