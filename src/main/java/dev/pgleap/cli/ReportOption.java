package dev.pgleap.cli;

import dev.pgleap.ReportFile;
import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.RestoreReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --report}, which also covers the failures that come before the library's restore. */
final class ReportOption {
  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Write the outcome to this file as JSON, on failure too.")
  private @Nullable String path;

  private @Nullable ReportFile file;
  private @Nullable RestoreReport outcome;
  private boolean opening;

  boolean wanted() {
    return path != null;
  }

  /** Takes the operands, and the name that {@code -f} was given. */
  void begin(List<String> operands, @Nullable String script) throws IOException {
    if (path == null) {
      return;
    }
    Path report = Path.of(path);
    if (script != null && isSameFile(report, Path.of(script))) {
      throw new UsageException("options --report and -f/--file name the same file");
    }
    file = ReportFile.begin(report, operands.isEmpty() ? null : Path.of(operands.get(0)));
  }

  RestoreOptions.Builder applyTo(RestoreOptions.Builder builder) {
    return path == null ? builder : builder.report(report -> outcome = report);
  }

  /** Says whether a failure is now the archive's, rather than the options'. */
  void setOpening(boolean now) {
    opening = now;
  }

  void failed(Message error, boolean cancelled) {
    if (outcome == null) {
      String code = cancelled ? "cancelled" : opening ? "archive-unreadable" : "bad-options";
      Finding finding =
          new Finding(Finding.Kind.ERROR, code, error.text(), error.hint(), null, null, null);
      outcome = new RestoreReport(1, false, Duration.ZERO, List.of(), List.of(finding));
    }
  }

  void write(int exitCode) throws IOException {
    if (file != null && outcome != null) {
      file.write(
          new RestoreReport(
              exitCode,
              outcome.dataComplete(),
              outcome.elapsed(),
              outcome.tables(),
              outcome.findings()));
    }
  }

  private static boolean isSameFile(Path one, Path other) throws IOException {
    return (Files.exists(one) && Files.exists(other))
        ? Files.isSameFile(one, other)
        : one.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
  }
}
