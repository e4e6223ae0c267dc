package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.BackupChain;
import dev.pgleap.api.ReadOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A subcommand that reads one archive. */
abstract class ArchiveCommand implements Action {
  @Mixin private ReadArguments read = new ReadArguments();

  @Parameters(
      paramLabel = "ARCHIVE",
      description =
          "A file, a directory, an http(s) or s3 URL; standard input if it is - or absent.")
  private List<String> operands = new ArrayList<>();

  /** The path or URL that was given; null for standard input. */
  final @Nullable String location() throws UsageException {
    String operand = Operands.atMostOne(operands);
    return "-".equals(operand) ? null : operand;
  }

  final Archive open(Console console, ReadOptions.Builder options) throws IOException {
    return read.open(location(), console, options);
  }

  /** Whether the operands can only be physical backups, to a command that takes those too. */
  final boolean namesChain() {
    return operands.size() > 1;
  }

  final BackupChain openBackups(Console console, ReadOptions.Builder options) throws IOException {
    if (operands.isEmpty() || operands.contains("-")) {
      throw new UsageException("a physical backup cannot be read from standard input; name it");
    }
    return read.openBackups(operands, console, options);
  }

  @Override
  public final void afterwards(Console console) throws IOException {
    read.printStats(console);
  }
}
