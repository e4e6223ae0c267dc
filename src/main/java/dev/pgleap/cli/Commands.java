package dev.pgleap.cli;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The commands, and picocli's models of them for help, manual pages and completion. */
final class Commands {
  private static final List<String> SUBCOMMANDS =
      List.of(
          "inspect", "extract", "verify", "diff", "combine", "repack", "index", "probe", "bench");

  /** PostgreSQL's own programs keep to this. */
  private static final int HELP_WIDTH = 95;

  private Commands() {}

  static @Nullable Action subcommand(String name) {
    return switch (name) {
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
  }

  /** The restore command with all subcommands. */
  static CommandLine tree() {
    CommandLine tree = model(new RestoreCommand());
    for (String name : SUBCOMMANDS) {
      tree.addSubcommand(name, model(requireNonNull(subcommand(name))));
    }
    return tree;
  }

  /** The text of {@code --help}, for a command that the user calls {@code shownAs}. */
  static String help(String name, boolean withSubcommands, String shownAs) {
    Action subcommand = subcommand(name);
    CommandLine model =
        subcommand != null
            ? model(subcommand)
            : withSubcommands ? tree() : model(new RestoreCommand());
    if (subcommand == null) {
      OptionGroups.applyTo(model);
    }
    return model.setCommandName(shownAs).getUsageMessage(CommandLine.Help.Ansi.OFF);
  }

  /** The options that every command has, and those that no annotation declares. */
  static List<OptionSyntax> addedOptions(Action action, Runnable help, Runnable version) {
    List<OptionSyntax> options = new ArrayList<>(action.moreOptions());
    options.add(OptionSyntax.flag(List.of("-?", "--help"), "Show this help and exit.", help));
    if (action instanceof RestoreCommand || action instanceof CombineCommand) {
      options.add(
          OptionSyntax.flag(List.of("-V", "--version"), "Show the version and exit.", version));
    }
    return options;
  }

  private static CommandLine model(Action action) {
    CommandLine command =
        new CommandLine(action).setUsageHelpWidth(HELP_WIDTH).setUsageHelpLongOptionsMaxWidth(32);
    CommandSpec spec = command.getCommandSpec();
    spec.usageMessage().abbreviateSynopsis(true).exitCodeListHeading("%nExit codes:%n");
    spec.interpolateVariables(false);
    for (OptionSyntax option : addedOptions(action, () -> {}, () -> {})) {
      OptionSpec.Builder described =
          OptionSpec.builder(option.names().toArray(String[]::new)).description(option.help());
      if (option.takesValue()) {
        described.type(String.class).paramLabel(option.label());
      }
      spec.addOption(described.build());
    }
    return command;
  }
}
