package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.api.ReadOptions;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** Opens a command's ARCHIVE with the reading options, and shows their statistics at the end. */
final class ArchiveOpener {
  @Mixin private ReadArguments read = new ReadArguments();

  private @Nullable Archive opened;

  /** Takes a path, a URL, or null for standard input. */
  Archive open(@Nullable String archive, Console console, ReadOptions.Builder builder)
      throws IOException {
    ReadOptions options = read.applyTo(builder, console.environment()).messages(console).build();
    if (archive != null) {
      Operands.refuseConnectionString(archive);
      opened = Archive.open(archive, options);
    } else if (console.ownsProcess()) {
      console.interruption().closeIfStuck(console.stdin());
      opened = Archive.openStandardInput(options);
    } else {
      opened = Archive.open(console.stdin(), options);
    }
    console.interruption().closeIfStuck(opened);
    return opened;
  }

  /** For {@link Action#afterwards}. */
  void printStats(Console console) throws IOException {
    if (opened != null) {
      read.render(opened.ioStats()).ifPresent(console::printToStderr);
    }
  }
}
