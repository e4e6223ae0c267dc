package dev.pgleap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Progress;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Restoring as a program does it. */
class RestoreLibraryTest {
  private static final Path SMALL = Fixtures.archive("small-zstd-piped.dump");

  private final Database target = Server.shared().newDatabase();

  @Test
  void seedsADataSourceAndReportsProgress() throws IOException {
    List<Progress> seen = new CopyOnWriteArrayList<>();
    try (Archive archive = Archive.open(SMALL)) {
      archive.restore(dataSource(), RestoreOptions.builder().jobs(2).progress(seen::add).build());
    }
    assertThat(target.snapshot()).isEqualTo(Server.shared().newDatabase().load("small").snapshot());
    Progress last = seen.get(seen.size() - 1);
    assertThat(last.entriesDone()).isPositive().isEqualTo(last.entriesTotal());
    assertThat(last.bytesTotal()).hasValue(last.bytesDone());
  }

  @Test
  void ignoredErrorsAreThrownAtTheEnd() throws IOException {
    target.execute("CREATE TABLE tags (name text)");
    try (Archive archive = Archive.open(SMALL)) {
      assertThatThrownBy(() -> archive.restore(target.conninfo()))
          .isInstanceOfSatisfying(
              IncompleteRestoreException.class, e -> assertThat(e.errors()).isEqualTo(1))
          .cause()
          .hasMessageContaining("relation \"tags\" already exists");
    }
    assertThat(target.value("SELECT count(*) FROM orders")).isEqualTo("200");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void cancellingEndsTheRunningStatement(int jobs) throws Exception {
    Cancellation cancellation = new Cancellation();
    RestoreOptions options =
        RestoreOptions.builder()
            .with(RestoreFlag.DATA_ONLY)
            .table("tags")
            .jobs(jobs)
            .cancellation(cancellation)
            .build();
    target.execute("CREATE TABLE tags (name text CHECK (pg_sleep(600) IS NOT NULL))");
    String sleeping =
        "EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep')";
    CompletableFuture<Void> canceller =
        CompletableFuture.runAsync(
            () -> {
              target.await(sleeping);
              cancellation.cancel();
            });
    try (Archive archive = Archive.open(SMALL)) {
      assertThatThrownBy(() -> archive.restore(dataSource(), options))
          .hasMessage("terminated by user");
    }
    canceller.get();
    assertThat(target.value("SELECT " + sleeping)).isEqualTo("f");
  }

  @Test
  void conflictingOptionsAreRefusedWhenBuilt() {
    RestoreOptions.Builder options =
        RestoreOptions.builder().with(RestoreFlag.DATA_ONLY, RestoreFlag.SCHEMA_ONLY);
    assertThatThrownBy(options::build)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("cannot be used together");
  }

  @Test
  void aSectionThatWouldSelectNothingIsRefused() {
    assertThatThrownBy(() -> RestoreOptions.builder().section(Section.NONE))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private PGSimpleDataSource dataSource() {
    PGSimpleDataSource dataSource = new PGSimpleDataSource();
    dataSource.setUrl(target.jdbcUrl());
    return dataSource;
  }
}
