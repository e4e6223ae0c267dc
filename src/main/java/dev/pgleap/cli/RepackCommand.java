package dev.pgleap.cli;

import dev.pgleap.Archive;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code pgleap repack}. */
@Command(
    name = "repack",
    description = "Copies a custom archive or a plain dump as an archive with offsets.",
    exitCodeList = {"0:The copy was written.", "1:It was not, and nothing was changed."})
final class RepackCommand extends LongCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The copy, which appears whole or not at all.")
  private @Nullable String output;

  @Override
  public int run(Console console) throws IOException {
    if (output == null || output.equals("-")) {
      throw new UsageException("repack needs -o/--output and the name of a file");
    }
    try (Archive archive = open(console, Output.FILE)) {
      archive.repack(Path.of(output));
      return 0;
    }
  }
}
