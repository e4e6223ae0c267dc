package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.Comparison;
import dev.pgleap.api.Message;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreOptions;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.output.CloseShieldWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pgleap diff}. */
@Command(
    name = "diff",
    description = "Compares an archive with another, or with a database.",
    exitCodeList = {"0:They are equal.", "1:They differ.", "2:They could not be compared."})
final class DiffCommand implements Action {
  private static final int MAX_DEFAULT_JOBS = 4;

  @Parameters(
      paramLabel = "ARCHIVE",
      description = "The first archive, and unless -d is given the second; - is standard input.")
  private List<String> operands = new ArrayList<>();

  @Option(
      names = {"-d", "--dbname"},
      paramLabel = "NAME",
      description = "Compare with this database.")
  private @Nullable String database;

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "NUM",
      description = "Read this many tables of each side at once.")
  private @Nullable String jobs;

  @Mixin private DiffSelection selection = new DiffSelection();
  @Mixin private ConnectionArguments connection = new ConnectionArguments();
  @Mixin private ReadArguments read = new ReadArguments();
  @Mixin private ProgressOption progress = new ProgressOption();
  @Mixin private JsonReport jsonReport = new JsonReport();

  @Override
  public List<OptionSyntax> moreOptions() {
    return selection.flagOptions();
  }

  @Override
  public int run(Console console) throws IOException {
    if (operands.size() != (database == null ? 2 : 1)) {
      throw new UsageException("diff takes two archives, or one archive and -d");
    }
    if (operands.equals(List.of("-", "-"))) {
      throw new UsageException("only one archive can come from standard input");
    }
    int cores = Math.min(Runtime.getRuntime().availableProcessors(), MAX_DEFAULT_JOBS);
    RestoreOptions.Builder wanted = selection.builder(console).jobs(database == null ? cores : 1);
    if (jobs != null) {
      wanted.jobs(RestoreArguments.positive("-j/--jobs", jobs));
    }
    RestoreOptions options;
    try {
      options = wanted.build();
    } catch (IllegalArgumentException conflict) {
      throw new UsageException(String.valueOf(conflict.getMessage()));
    }
    ReadOptions.Builder reading =
        progress
            .applyTo(ReadOptions.builder(), console, true)
            .cancellation(console.interruption().watch(false));
    try (Archive first = open(0, console, reading);
        Archive second = database == null ? open(1, console, reading) : null;
        Comparison found = compare(first, second, options, console);
        Writer out = new ConsoleWriter(console)) {
      if (jsonReport.isWanted()) {
        jsonReport.write(CloseShieldWriter.wrap(out), json -> DiffJson.write(found, json));
        out.write('\n');
      } else {
        new DiffText(out).write(found, second == null);
      }
      return found.equal() ? 0 : 1;
    }
  }

  @Override
  public int failureCode() {
    return 2;
  }

  @Override
  public void failed(Message error, Console console) throws IOException {
    jsonReport.printFailure(error, console, json -> {});
  }

  @Override
  public void afterwards(Console console) throws IOException {
    read.printStats(console);
  }

  private Archive open(int operand, Console console, ReadOptions.Builder reading)
      throws IOException {
    String location = operands.get(operand);
    return read.open(location.equals("-") ? null : location, console, reading);
  }

  private Comparison compare(
      Archive first, @Nullable Archive second, RestoreOptions options, Console console)
      throws IOException {
    return second != null
        ? first.diff(second, options)
        : first.diff(
            connection.options(
                Objects.requireNonNull(database), console.environment(), operands.contains("-")),
            options);
  }

  /** Prints text of any length, a piece at a time. */
  private static final class ConsoleWriter extends Writer {
    private static final int CHARS = 32 << 10;

    private final Console console;
    private final StringBuilder held = new StringBuilder();

    ConsoleWriter(Console console) {
      this.console = console;
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
      held.append(text, offset, length);
      if (held.length() >= CHARS && !Character.isHighSurrogate(held.charAt(held.length() - 1))) {
        flush();
      }
    }

    @Override
    public void flush() throws IOException {
      String text = held.toString();
      held.setLength(0);
      console.print(text);
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }
}
