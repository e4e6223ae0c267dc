package dev.pgleap.cli;

import dev.pgleap.api.CombineOptions;
import dev.pgleap.api.CombineOptions.CopyMethod;
import dev.pgleap.api.CombineOptions.SyncMethod;
import dev.pgleap.api.ManifestChecksum;
import dev.pgleap.api.ReadOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pgleap combine}, which is also all of pgleap when it is called as pg_combinebackup. */
@Command(
    name = "combine",
    description =
        "Makes a data directory of a physical backup and its incremental ones, and checks them.",
    exitCodeList = {
      "0:The data directory was written.",
      "1:It was not, and nothing is left of it."
    })
final class CombineCommand implements Action {
  @Mixin private ReadArguments read = new ReadArguments();
  @Mixin private ProgressOption progress = new ProgressOption();
  @Mixin private BackupCheckArguments checking = new BackupCheckArguments();

  @Parameters(
      paramLabel = "BACKUP",
      description =
          "The full backup, then each incremental one: plain, or tars in any compression.")
  private List<String> backups = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "The data directory, which must be absent or empty.")
  private @Nullable String output;

  @Option(
      names = {"-T", "--tablespace-mapping"},
      paramLabel = "OLD=NEW",
      description = "Put the tablespace that was in OLD into NEW; needed for each one.")
  private List<String> mappings = new ArrayList<>();

  @Option(
      names = {"-n", "--dry-run"},
      description = "Read and check, but write nothing.")
  private boolean dryRun;

  @Option(
      names = {"-d", "--debug"},
      description = "Say where the blocks of each file come from.")
  private boolean debug;

  @Option(
      names = {"-N", "--no-sync"},
      description = "Do not wait for the output to reach the disk.")
  private boolean noSync;

  @Option(
      names = "--sync-method",
      paramLabel = "METHOD",
      description = "fsync, the default, or syncfs.")
  private String syncMethod = "fsync";

  @Option(
      names = "--manifest-checksums",
      paramLabel = "NAME",
      description = "CRC32C, the default, SHA224, SHA256, SHA384, SHA512 or NONE.")
  private String manifestChecksums = "CRC32C";

  @Option(names = "--no-manifest", description = "Write no backup_manifest.")
  private boolean noManifest;

  @Option(names = "--no-verify", description = "Take the backups' files and WAL on trust.")
  private boolean noVerify;

  @Option(names = "--no-parse-wal", description = "Do not check the WAL.")
  private boolean noParseWal;

  /** The last one given counts. */
  private CopyMethod copyMethod = CopyMethod.AUTO;

  @Option(names = "--copy", description = "Copy, even where blocks could be shared.")
  void copy(boolean given) {
    choose(given, CopyMethod.COPY);
  }

  @Option(
      names = "--copy-file-range",
      description = "Let the kernel copy, or share, runs of blocks.")
  void copyFileRange(boolean given) {
    choose(given, CopyMethod.COPY_FILE_RANGE);
  }

  @Option(names = "--clone", description = "Reflink unchanged files, and share runs of the others.")
  void reflink(boolean given) {
    choose(given, CopyMethod.CLONE);
  }

  @Option(
      names = {"-k", "--link"},
      description = "Hard-link unchanged files; a server will then damage the backups.")
  void link(boolean given) {
    choose(given, CopyMethod.LINK);
  }

  @Override
  public int run(Console console) throws IOException {
    if (backups.isEmpty()) {
      throw new UsageException("no input directories specified");
    }
    if (output == null || output.isEmpty()) {
      throw new UsageException("no output directory specified");
    }
    CombineOptions options = options();
    console.setVerbose(debug);
    ReadOptions.Builder reading = progress.applyTo(ReadOptions.builder(), console, true);
    reading.cancellation(console.interruption().watch(true));
    checking
        .withJobs(read.openBackups(backups, console, reading))
        .combine(Path.of(output), options);
    return 0;
  }

  @Override
  public boolean writesToStdout() {
    return false;
  }

  @Override
  public void afterwards(Console console) throws IOException {
    read.printStats(console);
  }

  private void choose(boolean given, CopyMethod method) {
    copyMethod = given ? method : copyMethod;
  }

  private CombineOptions options() throws UsageException {
    if (!syncMethod.matches("fsync|syncfs")) {
      throw new UsageException("unrecognized sync method: " + syncMethod);
    }
    if (noVerify && checking.narrowsChecks()) {
      throw new UsageException("--no-verify cannot be used together with -i, -m or -w");
    }
    CombineOptions.Builder options =
        CombineOptions.builder()
            .copyMethod(copyMethod)
            .syncMethod(
                noSync ? SyncMethod.NONE : SyncMethod.valueOf(syncMethod.toUpperCase(Locale.ROOT)))
            .manifest(!noManifest)
            .dryRun(dryRun)
            .checks(checking.checks().wal(!noParseWal).build());
    try {
      options.manifestChecksum(
          ManifestChecksum.valueOf(manifestChecksums.toUpperCase(Locale.ROOT)));
    } catch (IllegalArgumentException e) {
      throw new UsageException("unrecognized checksum algorithm: \"" + manifestChecksums + '"');
    }
    for (String mapping : mappings) {
      map(mapping, options);
    }
    return (noVerify ? options.noVerify() : options).build();
  }

  private static void map(String mapping, CombineOptions.Builder options) throws UsageException {
    String[] sides = mapping.split("(?<!\\\\)=", -1);
    if (sides.length != 2 || sides[0].isEmpty() || sides[1].isEmpty()) {
      throw new UsageException(
          "invalid tablespace mapping format \"" + mapping + "\", must be \"OLDDIR=NEWDIR\"");
    }
    try {
      options.mapTablespace(
          Path.of(sides[0].replace("\\=", "=")), Path.of(sides[1].replace("\\=", "=")));
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
  }
}
