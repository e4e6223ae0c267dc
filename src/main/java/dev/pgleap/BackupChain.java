package dev.pgleap;

import dev.pgleap.api.BackupChecks;
import dev.pgleap.api.BackupInfo;
import dev.pgleap.api.BackupVerification;
import dev.pgleap.api.CombineOptions;
import dev.pgleap.api.IoStats;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.basebackup.BackupLocation;
import dev.pgleap.basebackup.BackupVerifier;
import dev.pgleap.basebackup.Combiner;
import dev.pgleap.basebackup.Inspector;
import dev.pgleap.basebackup.Run;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.IoContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Physical backups, as pg_basebackup makes them: one alone, or a full one and then its incremental
 * ones in order. Each may be plain, or tars in any compression. They are never modified.
 *
 * <pre>{@code
 * BackupChain chain = BackupChain.of(List.of("full", "monday", "tuesday"), ReadOptions.defaults());
 * chain.combine(Path.of("data"), CombineOptions.defaults());
 * }</pre>
 *
 * <p>It holds nothing open: each operation reads the backups anew. Thread-safe.
 */
public final class BackupChain {
  /** More than the cores, since jobs wait for storage; many more would starve the JIT compiler. */
  private static final int USUAL_JOBS =
      Math.max(4, Math.min(8, 2 * Runtime.getRuntime().availableProcessors()));

  private static final int MOST_JOBS = 32;

  private final List<BackupLocation> locations;
  private final ReadOptions options;
  private final IoContext context;
  private final int jobs;

  private BackupChain(
      List<BackupLocation> locations, ReadOptions options, IoContext context, int jobs) {
    this.locations = locations;
    this.options = options;
    this.context = context;
    this.jobs = jobs;
  }

  /**
   * Names the backups.
   *
   * @param locations oldest first; each a folder that pg_basebackup wrote, or a tar file, by its
   *     path or {@code s3://}; a tar also by its URL
   * @param options how to read, and where messages and progress go
   * @return the chain
   * @throws IOException if a location does not exist
   * @throws IllegalArgumentException if there is no location
   */
  public static BackupChain of(List<String> locations, ReadOptions options) throws IOException {
    if (locations.isEmpty()) {
      throw new IllegalArgumentException("a chain needs at least one backup");
    }
    List<BackupLocation> found = new ArrayList<>();
    for (String location : locations) {
      found.add(BackupLocation.of(location, options.messages()));
    }
    return new BackupChain(found, options, new Opener(options).context(), USUAL_JOBS);
  }

  /**
   * {@return the same chain, of which so many files, or tars, are read at once}
   *
   * @param jobs 4 to 8, by the cores, unless set; more than 32 count as 32
   * @throws IllegalArgumentException if it is below 1
   */
  public BackupChain withJobs(int jobs) {
    if (jobs < 1) {
      throw new IllegalArgumentException("the number of jobs must be 1 or more");
    }
    return new BackupChain(locations, options, context, Math.min(jobs, MOST_JOBS));
  }

  /**
   * Describes each backup, without reading its data.
   *
   * @return one description for each location, whether or not they form a chain
   * @throws IOException if one cannot be read, or its label, manifest or control file is damaged
   */
  public List<BackupInfo> inspect() throws IOException {
    try (Run run = new Run(context, options, jobs, null)) {
      return Inspector.describe(locations, run);
    }
  }

  /**
   * Checks that the backups form a chain, without reading their data.
   *
   * @throws dev.pgleap.api.CorruptBackupException if they do not
   * @throws IOException if one cannot be read
   */
  public void checkOrder() throws IOException {
    try (Run run = new Run(context, ReadOptions.defaults(), jobs, null)) {
      Inspector.checkChain(locations, run);
    }
  }

  /**
   * Reads every backup in full, and checks its files, pages and WAL, and the chain.
   *
   * @param checks what to check
   * @return what was found; damage is a result, not a failure
   * @throws IOException if a backup cannot be read at all, or the work is cancelled
   */
  public BackupVerification verify(BackupChecks checks) throws IOException {
    try (Run run = new Run(context, options, jobs, checks)) {
      return BackupVerifier.verify(locations, run);
    }
  }

  /**
   * Makes the data directory that the newest backup stands for. It appears whole or not at all.
   *
   * @param output a folder that is absent or empty
   * @param how the tablespaces' new places, and other choices
   * @throws dev.pgleap.api.CorruptBackupException at the first damage
   * @throws IOException if reading or writing fails, or the work is cancelled
   */
  public void combine(Path output, CombineOptions how) throws IOException {
    try (Run run = new Run(context, options, jobs, how.checks().orElse(null))) {
      Combiner.combine(locations, output, how, run);
    }
  }

  /** {@return what reading has cost since the chain was made} */
  public IoStats ioStats() {
    return context.stats();
  }
}
