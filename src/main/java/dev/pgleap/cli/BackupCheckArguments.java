package dev.pgleap.cli;

import dev.pgleap.BackupChain;
import dev.pgleap.api.BackupChecks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how physical backups are checked, by {@code verify} or {@code combine}. */
final class BackupCheckArguments {
  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "N",
      description = "Read so many files of a physical backup at once; 4 to 8 by default.")
  private @Nullable Integer jobs;

  @Option(
      names = {"-i", "--ignore"},
      paramLabel = "PATH",
      description = "Leave this path of a physical backup unchecked; repeatable.")
  private List<String> ignored = new ArrayList<>();

  @Option(
      names = {"-m", "--manifest-path"},
      paramLabel = "FILE",
      description = "Take the newest backup's manifest from here.")
  private @Nullable Path manifest;

  @Option(
      names = {"-w", "--wal-directory"},
      paramLabel = "DIR",
      description = "Check the WAL in this folder instead of the backup's own.")
  private @Nullable Path walDirectory;

  boolean narrowsChecks() {
    return !ignored.isEmpty() || manifest != null || walDirectory != null;
  }

  boolean isGiven() {
    return jobs != null || narrowsChecks();
  }

  BackupChecks.Builder checks() {
    BackupChecks.Builder checks = BackupChecks.builder();
    ignored.forEach(checks::ignore);
    if (manifest != null) {
      checks.manifest(manifest);
    }
    return walDirectory == null ? checks : checks.walDirectory(walDirectory);
  }

  BackupChain withJobs(BackupChain chain) throws UsageException {
    if (jobs != null && jobs < 1) {
      throw new UsageException("-j/--jobs must be 1 or more");
    }
    return jobs == null ? chain : chain.withJobs(jobs);
  }
}
