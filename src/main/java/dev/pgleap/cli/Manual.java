package dev.pgleap.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/** Run by the build: writes bash completion and the man pages' AsciiDoc into the given folder. */
public final class Manual {
  private Manual() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    CommandLine tree = Commands.tree();
    Files.writeString(folder.resolve("completion.bash"), AutoComplete.bash("pgleap", tree));
    boolean[] quiet = {};
    ManPageGenerator.generateManPage(folder.toFile(), null, quiet, false, tree.getCommandSpec());
  }
}
