package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.Message;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code pgleap index}. */
@Command(
    name = "index",
    description =
        "Saves where each table lies in a custom archive or a plain dump, for later runs.",
    exitCodeList = {"0:The index was written.", "1:It was not, and nothing was changed."})
final class IndexCommand extends LongCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The index; by default ARCHIVE.pgleap-index, which later runs pick up.")
  private @Nullable String output;

  @Override
  public int run(Console console) throws IOException {
    Path index = target();
    try (Archive archive = open(console, Output.FILE)) {
      archive.writeIndex(index);
    }
    console.report(Message.note("wrote " + index));
    return 0;
  }

  private Path target() throws UsageException {
    if (output != null && !output.equals("-")) {
      return Path.of(output);
    }
    String archive = location();
    if (output != null || archive == null || Archive.isUrl(archive)) {
      throw new UsageException(
          "index needs -o/--output and the name of a file, to give to --offset-index later");
    }
    return Archive.indexBeside(Path.of(archive));
  }
}
