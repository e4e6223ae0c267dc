package dev.pgleap.cli;

import dev.pgleap.api.ReadOptions;
import picocli.CommandLine.Option;

/** The {@code --progress} option of the commands that can take long. */
final class ProgressOption {
  @Option(
      names = "--progress",
      paramLabel = "auto|on|off",
      description = "Show progress: by default a bar, and only on a terminal.")
  private String mode = "auto";

  /** By default only a terminal shows progress, and only if no output may be scrolling there. */
  ReadOptions.Builder applyTo(ReadOptions.Builder options, Console console, boolean stdoutIsFree)
      throws UsageException {
    boolean shown =
        switch (mode) {
          case "auto" -> console.stderrIsTerminal() && stdoutIsFree;
          case "on" -> true;
          case "off" -> false;
          default ->
              throw new UsageException("invalid value \"" + mode + "\" for option --progress");
        };
    return shown ? options.progress(new ProgressDisplay(console)) : options;
  }
}
