package dev.pgleap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ending a restore from another thread. */
class CancellationTest {
  private final Database database = Server.shared().newDatabase();

  @ParameterizedTest
  @CsvSource({
    "'CREATE TABLE big AS SELECT repeat(''x'', 1000) FROM generate_series(1, 20000)', \\.pgleap",
    "'SELECT lo_from_bytea(0, repeat(''x'', 10000000)::bytea)', lo_close"
  })
  void aScriptEndsInsideItsData(String sql, String ending, @TempDir Path folder)
      throws IOException {
    Cancellation cancellation = new Cancellation();
    ByteArrayOutputStream script =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            cancellation.cancel();
          }
        };
    RestoreOptions options = RestoreOptions.builder().cancellation(cancellation).build();
    try (Archive archive = Archive.open(database.execute(sql).dump(folder.resolve("a")))) {
      assertThatThrownBy(() -> archive.writeScript(script, options))
          .hasMessage("terminated by user");
    }
    assertThat(script.size()).isLessThan(5_000_000);
    assertThat(script.toString(UTF_8).substring(script.size() - 60))
        .contains(ending)
        .doesNotContain("COMMIT");
  }

  @Test
  void anInterruptCancelsAndStaysSet() throws IOException {
    database.execute("CREATE TABLE tags (name text CHECK (pg_sleep(600) IS NOT NULL))");
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> interrupter =
        CompletableFuture.runAsync(
            () -> {
              database.await(
                  "count(*) > 0 FROM pg_stat_activity"
                      + " WHERE datname = current_database() AND wait_event = 'PgSleep'");
              caller.interrupt();
            });
    RestoreOptions options =
        RestoreOptions.builder().with(RestoreFlag.DATA_ONLY).table("tags").jobs(2).build();
    try (Archive archive = Archive.open(Fixtures.archive("small-zstd-piped.dump"))) {
      assertThatThrownBy(() -> archive.restore(database.conninfo(), options))
          .hasMessage("terminated by user");
      assertThat(Thread.interrupted()).isTrue();
    }
    interrupter.join();
  }
}
