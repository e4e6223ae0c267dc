package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.ReadOptions;
import java.io.IOException;
import picocli.CommandLine.Mixin;

/** A subcommand that may read for a long time: it shows progress, and a signal cancels it. */
abstract class LongCommand extends ArchiveCommand {
  @Mixin private ProgressOption progress = new ProgressOption();

  enum Output {
    /** A few lines at the end. */
    REPORT,
    STANDARD_OUTPUT,
    /** A file that appears whole or not at all. */
    FILE
  }

  final Archive open(Console console, Output output) throws IOException {
    return open(console, observed(console, output));
  }

  final ReadOptions.Builder observed(Console console, Output output) throws IOException {
    ReadOptions.Builder options =
        progress.applyTo(ReadOptions.builder(), console, output != Output.STANDARD_OUTPUT);
    return options.cancellation(console.interruption().watch(output == Output.FILE));
  }
}
