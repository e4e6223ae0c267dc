package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.BackupChain;
import dev.pgleap.api.BackupInfo;
import dev.pgleap.api.Message;
import dev.pgleap.api.PhysicalBackupException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.tune.Bench;
import dev.pgleap.tune.BenchReport;
import dev.pgleap.tune.BenchSetting;
import dev.pgleap.tune.CombineRuns;
import dev.pgleap.tune.RestoreRuns;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pgleap bench}. */
@Command(
    name = "bench",
    description = {
      "Times every combination of the settings listed, beside pg_restore if it is on PATH.",
      "Separate values with commas. Each run writes a script to nowhere, unless -d is given.",
      "Physical backups, oldest first, are combined, beside pg_combinebackup if all are plain."
    },
    exitCodeList = {"0:Every run of pgleap succeeded.", "1:One failed."})
final class BenchCommand implements Action {
  private static final int TABLES_IN_TITLE = 3;

  private final BenchAxes axes = new BenchAxes();
  @Mixin private ConnectionArguments connection = new ConnectionArguments();

  @Parameters(paramLabel = "ARCHIVE", description = "A file, a directory, an http(s) or s3 URL.")
  private List<String> operands = new ArrayList<>();

  @Option(
      names = {"-t", "--table"},
      paramLabel = "TABLE",
      description = "Restore only this table; repeatable.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = {"-d", "--dbname"},
      paramLabel = "NAME",
      description = "Connect here to create a scratch database for the runs, and to drop it.")
  private @Nullable String database;

  @Option(names = "--offset-index", paramLabel = "FILE", description = "An index for every run.")
  private @Nullable String offsetIndex;

  @Option(
      names = "--scratch",
      paramLabel = "DIR",
      description = "Combine physical backups below this folder; the current one by default.")
  private Path scratch = Path.of(".");

  @Option(names = "--runs", paramLabel = "N", description = "Runs of each setting; 3 by default.")
  private int runs = 3;

  @Option(
      names = "--csv",
      paramLabel = "FILE",
      description = "Write the figures here; pgleap-bench.csv by default.")
  private Path csv = Path.of("pgleap-bench.csv");

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Write the chart here; pgleap-bench.svg by default.")
  private Path chart = Path.of("pgleap-bench.svg");

  @Override
  public List<OptionSyntax> moreOptions() {
    return axes.options();
  }

  @Override
  public int run(Console console) throws IOException {
    if (operands.isEmpty()) {
      throw new UsageException("bench needs one ARCHIVE");
    }
    if (runs < 1) {
      throw new UsageException("--runs must be 1 or more");
    }
    BenchReport report;
    try {
      report = operands.size() > 1 ? benchChain(console) : benchArchive(operands.get(0), console);
    } catch (PhysicalBackupException notAnArchive) {
      report = benchChain(console);
    }
    console.print(report.table());
    report.writeCsv(csv);
    report.writeChart(chart);
    console.report(Message.note("wrote " + csv + " and " + chart));
    return 0;
  }

  private BenchReport benchArchive(String archive, Console console) throws IOException {
    Operands.refuseConnectionString(archive);
    Path files = Archive.isUrl(archive) ? null : Path.of(archive);
    List<BenchSetting> settings = axes.settings(BenchAxes.FOR_ARCHIVE, console.environment());
    if (files != null
        && Files.exists(files)
        && !Files.isRegularFile(files)
        && !Files.isDirectory(files)) {
      throw new UsageException("bench reads the archive many times, so it cannot be a pipe");
    }
    Path listing = Files.createTempFile("pgleap", ".list");
    listing.toFile().deleteOnExit();
    String title;
    try (Archive opened = Archive.open(archive, ReadOptions.builder().messages(console).build())) {
      if (database == null && axes.comparesJobs()) {
        throw new UsageException("option -j/--jobs requires option -d/--dbname");
      }
      opened.checkOutput(csv);
      opened.checkOutput(chart);
      title = title(files == null ? opened.name() : String.valueOf(files.getFileName()));
      // A name that selects nothing would make every run look fast.
      RestoreOptions.Builder selection = RestoreOptions.builder().with(RestoreFlag.STRICT_NAMES);
      tables.forEach(selection::table);
      opened.writeListing(listing, selection.build());
    }
    List<String> pgleap = pgleap(console);
    if (offsetIndex != null) {
      pgleap.add("--offset-index=" + offsetIndex);
    }
    RestoreRuns.Setup setup =
        new RestoreRuns.Setup(
            pgleap,
            files == null ? null : onPath("pg_restore", console),
            archive,
            files,
            tables,
            listing,
            database == null ? null : connection.options(database, console.environment(), false));
    try (RestoreRuns workload = new RestoreRuns(setup, console)) {
      return new BenchReport(
          title, new Bench(workload, console.environment(), console).measure(settings, runs));
    }
  }

  private BenchReport benchChain(Console console) throws IOException {
    if (!tables.isEmpty() || database != null || offsetIndex != null) {
      throw new UsageException("options -t, -d and --offset-index need one ARCHIVE of pg_dump's");
    }
    List<BenchSetting> settings = axes.settings(BenchAxes.FOR_CHAIN, console.environment());
    BackupChain chain = new ReadArguments().openBackups(operands, console, ReadOptions.builder());
    List<BackupInfo> backups = chain.inspect();
    chain.checkOrder();
    Path stock = onPath("pg_combinebackup", console);
    try (CombineRuns workload =
        new CombineRuns(pgleap(console), stock, operands, backups, scratch)) {
      workload.checkOutputs(csv, chart);
      return new BenchReport(
          backups.get(backups.size() - 1).name()
              + ": "
              + VerifyCommand.count(backups.size(), "backup"),
          new Bench(workload, console.environment(), console).measure(settings, runs));
    }
  }

  private String title(String name) {
    if (tables.size() > TABLES_IN_TITLE) {
      return name + ": " + tables.size() + " tables";
    }
    return name + ": " + (tables.isEmpty() ? "everything" : String.join(", ", tables));
  }

  /** A process like this one. */
  private static List<String> pgleap(Console console) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    if (console.ownsProcess()) {
      words.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    }
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    return words;
  }

  /** Passes over a link to pgleap that has that name. */
  private static @Nullable Path onPath(String name, Console console) throws IOException {
    for (String folder :
        console.environment().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
      Path program = Path.of(folder, name);
      if (!folder.isEmpty()
          && Files.isExecutable(program)
          && !program.toRealPath().endsWith("pgleap")) {
        return program;
      }
    }
    return null;
  }
}
