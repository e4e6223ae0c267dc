package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.Message;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.tune.Bench;
import dev.pgleap.tune.BenchReport;
import dev.pgleap.tune.BenchSetting;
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
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pgleap bench}. */
@Command(
    name = "bench",
    description = {
      "Times every combination of the settings listed, beside pg_restore if it is on PATH.",
      "Separate values with commas. Each run writes a script to nowhere, unless -d is given."
    },
    exitCodeList = {"0:Every run of pgleap succeeded.", "1:One failed."})
final class BenchCommand implements Action {
  private static final int TABLES_IN_TITLE = 3;

  @Mixin private CommandSpec axes = BenchAxes.options();
  @Mixin private ConnectionArguments connection = new ConnectionArguments();

  @Parameters(paramLabel = "ARCHIVE", description = "A file, a directory or an http(s) URL.")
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
  public int run(Console console) throws IOException {
    if (operands.size() != 1) {
      throw new UsageException("bench needs one ARCHIVE");
    }
    if (runs < 1) {
      throw new UsageException("--runs must be 1 or more");
    }
    String archive = operands.get(0);
    Operands.refuseConnectionString(archive);
    Path files = Archive.isUrl(archive) ? null : Path.of(archive);
    List<BenchSetting> settings = BenchAxes.settings(axes, database != null, console.environment());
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
      opened.checkOutput(csv);
      opened.checkOutput(chart);
      title = title(files == null ? opened.name() : String.valueOf(files.getFileName()));
      // A name that selects nothing would make every run look fast.
      RestoreOptions.Builder selection = RestoreOptions.builder().with(RestoreFlag.STRICT_NAMES);
      tables.forEach(selection::table);
      opened.writeListing(listing, selection.build());
    }
    Bench.Setup setup =
        new Bench.Setup(
            pgleap(console),
            files == null ? null : pgRestoreOnPath(console),
            archive,
            files,
            tables,
            listing,
            database == null ? null : connection.options(database, console.environment(), false),
            console.environment());
    BenchReport report = new BenchReport(title, new Bench(setup, console).measure(settings, runs));
    console.print(report.table());
    report.writeCsv(csv);
    report.writeChart(chart);
    console.report(Message.note("wrote " + csv + " and " + chart));
    return 0;
  }

  private String title(String name) {
    if (tables.size() > TABLES_IN_TITLE) {
      return name + ": " + tables.size() + " tables";
    }
    return name + ": " + (tables.isEmpty() ? "everything" : String.join(", ", tables));
  }

  /** A process like this one. */
  private List<String> pgleap(Console console) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    if (console.ownsProcess()) {
      words.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    }
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    words.add("--progress=off");
    if (offsetIndex != null) {
      words.add("--offset-index=" + offsetIndex);
    }
    return words;
  }

  /** Passes over a link to pgleap that has that name. */
  private static @Nullable Path pgRestoreOnPath(Console console) throws IOException {
    for (String folder :
        console.environment().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
      Path program = Path.of(folder, "pg_restore");
      if (!folder.isEmpty()
          && Files.isExecutable(program)
          && !program.toRealPath().endsWith("pgleap")) {
        return program;
      }
    }
    return null;
  }
}
