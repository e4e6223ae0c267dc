package dev.pgleap.cli;

import static java.util.Objects.requireNonNull;

import dev.pgleap.Archive;
import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The main command, which stands in for pg_restore: a listing, a script or a database. */
@Command(
    name = "pgleap",
    abbreviateSynopsis = true,
    description = "Restores a PostgreSQL dump into a database or as a script.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:Everything was restored.", "1:Something failed or was lost."})
final class RestoreCommand implements Action {
  private final Set<RestoreFlag> flags = EnumSet.noneOf(RestoreFlag.class);
  @Mixin private RestoreArguments restore = new RestoreArguments();
  @Mixin private ConnectionArguments connection = new ConnectionArguments();
  @Mixin private ReadArguments read = new ReadArguments();

  @Parameters(
      paramLabel = "ARCHIVE",
      description = "A file, a directory, an http(s) or s3 URL; standard input if there is none.")
  private List<String> operands = new ArrayList<>();

  @Option(
      names = {"-d", "--dbname"},
      paramLabel = "NAME",
      description = "Restore into this database: a name, a keyword string or a URI.")
  private @Nullable String database;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Write a script, or the listing, to this file (- for standard output).")
  private @Nullable String file;

  @Option(
      names = {"-l", "--list"},
      description = "List the archive's contents.")
  private boolean list;

  @Option(
      names = {"-F", "--format"},
      paramLabel = "c|d|t|p",
      description = "Insist on the custom, directory, tar or plain format.")
  private String format = "";

  @Option(names = "--dry-run", description = "With -d: show the plan and what would fail.")
  private boolean dryRun;

  @Mixin private ProgressOption progress = new ProgressOption();
  @Mixin private ReportOption report = new ReportOption();

  @Option(
      names = {"-R", "--no-reconnect"},
      hidden = true)
  boolean obsoleteAndIgnored;

  @Override
  public List<OptionSyntax> moreOptions() {
    return Flags.options(flags);
  }

  @Override
  public int run(Console console) throws IOException {
    if (report.wanted() && (list || dryRun)) {
      throw new UsageException("option --report cannot be used with -l/--list or --dry-run");
    }
    report.begin(operands, file);
    RestoreOptions.Builder builder =
        restore.builder(console).with(flags.toArray(RestoreFlag[]::new));
    String location = Operands.atMostOne(operands);
    checkDestination();
    read.sourceEncoding().ifPresent(builder::sourceEncoding);
    RestoreOptions options = build(report.applyTo(builder));
    console.setVerbose(options.has(RestoreFlag.VERBOSE));
    ReadOptions.Builder reading =
        progress.applyTo(readOptions(), console, database != null || !toStdout());
    if (!list && !dryRun) {
      reading.cancellation(console.interruption().watch(false));
    }
    report.setOpening(true);
    try (Archive archive = read.open(location, console, reading)) {
      report.setOpening(false);
      if (list && toStdout()) {
        archive.writeListing(console.stdout(), options);
      } else if (list) {
        archive.writeListing(outputFile(), options);
      } else if (database != null) {
        ConnectionOptions target =
            connection.options(database, environment(console), location == null);
        return restoreInto(target, archive, options, console);
      } else if (toStdout()) {
        archive.writeScript(console.stdout(), options);
      } else {
        archive.writeScript(outputFile(), options);
      }
      return 0;
    }
  }

  @Override
  public boolean writesToStdout() {
    return database == null || list || dryRun;
  }

  @Override
  public void afterwards(Console console) throws IOException {
    read.printStats(console);
  }

  @Override
  public void failed(Message error, Console console) {
    report.failed(error, console.interruption().wasSignalled());
  }

  @Override
  public void ended(int exitCode) throws IOException {
    report.write(exitCode);
  }

  private int restoreInto(
      ConnectionOptions target, Archive archive, RestoreOptions options, Console console)
      throws IOException {
    if (dryRun) {
      StringBuilder text = new StringBuilder();
      boolean wouldWork = archive.dryRun(target, options, text);
      console.print(text.toString());
      return wouldWork ? 0 : 1;
    }
    archive.restore(target, options);
    return 0;
  }

  private void checkDestination() throws IOException {
    if (database == null && file == null && !list) {
      throw new PgleapException("one of -d/--dbname and -f/--file must be specified", null);
    }
    if (database != null && file != null) {
      throw new UsageException("options -d/--dbname and -f/--file cannot be used together");
    }
    if (database != null && restore.hasRestrictKey()) {
      throw new PgleapException(
          "options -d/--dbname and --restrict-key cannot be used together", null);
    }
    if (database == null && dryRun) {
      throw new UsageException("option --dry-run requires option -d/--dbname");
    }
  }

  /** Whoever watches the server for pg_restore finds its stand-in too. */
  private static Map<String, String> environment(Console console) {
    Map<String, String> variables = new HashMap<>(console.environment());
    if (console.program().equals(Main.PG_RESTORE)) {
      variables.putIfAbsent("PGAPPNAME", Main.PG_RESTORE);
    }
    return variables;
  }

  private static RestoreOptions build(RestoreOptions.Builder builder) throws PgleapException {
    try {
      return builder.build();
    } catch (IllegalArgumentException conflict) {
      throw new PgleapException(String.valueOf(conflict.getMessage()), null, conflict);
    }
  }

  private ReadOptions.Builder readOptions() throws PgleapException {
    ReadOptions.Builder options = ReadOptions.builder();
    return switch (format.toLowerCase(Locale.ROOT)) {
      case "" -> options;
      case "c", "custom" -> options.format(ArchiveFormat.CUSTOM);
      case "d", "directory" -> options.format(ArchiveFormat.DIRECTORY);
      case "t", "tar" -> options.format(ArchiveFormat.TAR);
      case "p", "plain" -> options.format(ArchiveFormat.PLAIN);
      default ->
          throw new PgleapException(
              "unrecognized archive format \""
                  + format
                  + "\"; please specify \"c\", \"d\", or \"t\"",
              null);
    };
  }

  private boolean toStdout() {
    return file == null || file.equals("-");
  }

  private Path outputFile() {
    return Path.of(requireNonNull(file));
  }
}
