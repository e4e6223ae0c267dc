package dev.pgleap.cli;

import dev.pgleap.Archive;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A subcommand that reads one archive. */
abstract class ArchiveCommand implements Action {
  @Mixin private ArchiveOpener opener = new ArchiveOpener();

  @Parameters(
      paramLabel = "ARCHIVE",
      description = "A file, a directory or an http(s) URL; standard input if it is - or absent.")
  private List<String> operands = new ArrayList<>();

  final Archive open(Console console) throws IOException {
    if (operands.size() > 1) {
      throw new UsageException(
          "too many command-line arguments (first is \"" + operands.get(1) + "\")");
    }
    boolean stdin = operands.isEmpty() || operands.get(0).equals("-");
    return opener.open(stdin ? null : operands.get(0), console);
  }

  @Override
  public final void afterwards(Console console) throws IOException {
    opener.printStats(console);
  }
}
