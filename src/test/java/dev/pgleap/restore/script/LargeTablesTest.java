package dev.pgleap.restore.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts of tables that are large enough to be decoded on other threads, and several at once. */
class LargeTablesTest {
  private static final Database DATABASE =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TABLE a AS SELECT n, repeat(md5(n::text), 30) FROM generate_series(1, 5000) n;
              CREATE TABLE b AS TABLE a LIMIT 1;
              CREATE TABLE c AS TABLE a;
              CREATE TABLE d AS TABLE a LIMIT 2000
              """);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"-Fc -Zgzip", "-Fc -Zlz4", "-Fd -Zzstd"})
  void equalPgRestores(String options) {
    Path archive = DATABASE.dump(folder.resolve("dump"), (Object[]) options.split(" "));
    String expected = Postgres.pgRestore("-f-", "--restrict-key=k", archive).succeeded().raw();
    Command onEightCores =
        Pgleap.command("-f-", "--restrict-key=k", archive)
            .env("JAVA_OPTS", "-Xmx256m -XX:ActiveProcessorCount=8");
    assertThat(onEightCores.run().succeeded().raw().equals(expected)).isTrue();
  }

  @Test
  void comeFromAPipeAsFromAFile() throws IOException {
    Path archive = DATABASE.dumpPiped(folder.resolve("dump"));
    Result piped = Pgleap.runWith(Map.of(), Files.readAllBytes(archive), "-f-", "--restrict-key=k");
    Result file = Pgleap.run("-f-", "--restrict-key=k", archive);
    assertThat(piped.succeeded().raw().equals(file.succeeded().raw())).isTrue();
  }

  @Test
  void damageToALaterTableShowsOnlyInItsTurn() throws IOException {
    Path archive = DATABASE.dump(folder.resolve("dump"), "-Fd");
    String whole = Pgleap.run("-f-", "--restrict-key=k", archive).succeeded().raw();
    try (Stream<Path> files = Files.list(archive)) {
      Files.delete(files.filter(file -> file.toString().endsWith(".gz")).sorted().toList().get(3));
    }
    Result cut = Pgleap.run("-f-", "--restrict-key=k", archive).exited(1);
    assertThat(cut.raw().equals(whole.substring(0, whole.indexOf("COPY public.d")))).isTrue();
  }
}
