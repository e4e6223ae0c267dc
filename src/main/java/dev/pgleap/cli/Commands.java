package dev.pgleap.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Builds picocli's models, one command at a time: each costs start-up time. */
final class Commands {
  private static final List<String> SUBCOMMANDS =
      List.of(
          "inspect", "extract", "verify", "diff", "combine", "repack", "index", "probe", "bench");

  /** PostgreSQL's own programs keep to this. */
  private static final int HELP_WIDTH = 95;

  private Commands() {}

  static CommandLine restore() {
    CommandLine command = configure(new RestoreCommand());
    CommandSpec spec = command.getCommandSpec();
    Flags.addTo(spec);
    spec.addOption(
        OptionSpec.builder("-V", "--version")
            .versionHelp(true)
            .description("Show the version and exit.")
            .build());
    return command;
  }

  static CommandLine combine() {
    return configure(new CombineCommand());
  }

  static @Nullable CommandLine subcommand(String name) {
    Action action =
        switch (name) {
          case "inspect" -> new InspectCommand();
          case "extract" -> new ExtractCommand();
          case "verify" -> new VerifyCommand();
          case "diff" -> new DiffCommand();
          case "combine" -> new CombineCommand();
          case "repack" -> new RepackCommand();
          case "index" -> new IndexCommand();
          case "probe" -> new ProbeCommand();
          case "bench" -> new BenchCommand();
          default -> null;
        };
    return action == null ? null : configure(action);
  }

  /** The restore command with all subcommands, for help, manual pages and completion. */
  static CommandLine tree() {
    CommandLine tree = restore();
    SUBCOMMANDS.forEach(name -> tree.addSubcommand(name, subcommand(name)));
    return tree;
  }

  /** Spells out a command's arguments for picocli. */
  static List<String> normalize(CommandLine command, List<String> arguments) throws UsageException {
    return Getopt.normalize(
        command.getCommandSpec(), ReleasedOptions.ranks(command.getCommandName()), arguments);
  }

  private static CommandLine configure(Action action) {
    CommandLine command =
        new CommandLine(action)
            .setExpandAtFiles(false)
            .setEndOfOptionsDelimiter(Getopt.END_OF_OPTIONS)
            .setOverwrittenOptionsAllowed(true)
            .setAllowOptionsAsOptionParameters(true)
            .setUsageHelpWidth(HELP_WIDTH)
            .setUsageHelpLongOptionsMaxWidth(32);
    CommandSpec spec = command.getCommandSpec();
    action.addOptionsTo(spec);
    spec.usageMessage().abbreviateSynopsis(true).exitCodeListHeading("%nExit codes:%n");
    // Else picocli would expand ${...} in what users type.
    spec.interpolateVariables(false);
    spec.addOption(
        OptionSpec.builder("-?", "--help")
            .usageHelp(true)
            .description("Show this help and exit.")
            .build());
    return command;
  }
}
