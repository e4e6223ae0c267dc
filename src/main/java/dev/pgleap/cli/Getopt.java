package dev.pgleap.cli;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Rewrites arguments with GNU getopt's habits into the one form that picocli reads the same way:
 * {@code --full-name=value} for each option, then the operands.
 */
final class Getopt {
  /** No argument can hold a NUL; picocli would take a value of "--" for the end of the options. */
  static final String END_OF_OPTIONS = "\0";

  private final CommandSpec command;
  private final Set<String> added;
  private final Deque<String> rest;
  private final List<String> options = new ArrayList<>();

  private Getopt(CommandSpec command, Set<String> added, List<String> arguments) {
    this.command = command;
    this.added = added;
    rest = new ArrayDeque<>(arguments);
  }

  /** The {@code added} options do not take a prefix away from any other option. */
  static List<String> normalize(CommandSpec command, Set<String> added, List<String> arguments)
      throws UsageException {
    return new Getopt(command, added, arguments).normalize();
  }

  private List<String> normalize() throws UsageException {
    List<String> operands = new ArrayList<>(List.of(END_OF_OPTIONS));
    for (String argument; (argument = rest.poll()) != null; ) {
      if (argument.equals("--")) {
        operands.addAll(rest);
        rest.clear();
      } else if (argument.startsWith("--")) {
        longOption(argument);
      } else if (argument.startsWith("-") && argument.length() > 1) {
        shortOptions(argument);
      } else {
        operands.add(argument);
      }
    }
    options.addAll(operands);
    return options;
  }

  private void longOption(String argument) throws UsageException {
    String[] parts = argument.split("=", 2);
    OptionSpec option = resolve(parts[0]);
    String value = parts.length == 2 ? parts[1] : null;
    String quoted = "option '" + option.longestName() + "' ";
    if (value != null && option.arity().max() == 0) {
      throw new UsageException(quoted + "doesn't allow an argument", true);
    }
    add(option, value, quoted + "requires an argument");
  }

  private void shortOptions(String bundle) throws UsageException {
    for (int at = 1; at < bundle.length(); at++) {
      char letter = bundle.charAt(at);
      OptionSpec option = command.posixOptionsMap().get(letter);
      if (option == null) {
        throw new UsageException("invalid option -- '" + letter + "'", true);
      }
      boolean takesRest = option.arity().max() > 0 && at + 1 < bundle.length();
      add(
          option,
          takesRest ? bundle.substring(at + 1) : null,
          "option requires an argument -- '" + letter + "'");
      if (takesRest) {
        return;
      }
    }
  }

  private void add(OptionSpec option, @Nullable String attached, String ifMissing)
      throws UsageException {
    if (option.arity().max() == 0) {
      options.add(option.longestName());
      return;
    }
    String value = attached;
    if (value == null) {
      value = option.arity().min() == 0 ? option.fallbackValue() : rest.poll();
    }
    if (value == null) {
      throw new UsageException(ifMissing, true);
    }
    options.add(option.longestName() + '=' + value);
  }

  private OptionSpec resolve(String prefix) throws UsageException {
    OptionSpec exact = command.optionsMap().get(prefix);
    if (exact != null) {
      return exact;
    }
    List<OptionSpec> matches =
        command.options().stream()
            .filter(option -> Arrays.stream(option.names()).anyMatch(n -> n.startsWith(prefix)))
            .toList();
    List<OptionSpec> original =
        matches.stream().filter(option -> !added.contains(option.longestName())).toList();
    List<OptionSpec> candidates = original.isEmpty() ? matches : original;
    if (candidates.isEmpty()) {
      throw new UsageException("unrecognized option '" + prefix + "'", true);
    }
    if (candidates.size() > 1) {
      String names =
          candidates.stream().map(o -> " '" + o.longestName() + "'").collect(Collectors.joining());
      throw new UsageException(
          "option '" + prefix + "' is ambiguous; possibilities:" + names, true);
    }
    return candidates.get(0);
  }
}
