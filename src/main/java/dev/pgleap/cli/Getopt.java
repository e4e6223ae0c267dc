package dev.pgleap.cli;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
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
  private final List<Set<String>> ranks;
  private final Deque<String> rest;
  private final List<String> options = new ArrayList<>();

  private Getopt(CommandSpec command, List<Set<String>> ranks, List<String> arguments) {
    this.command = command;
    this.ranks = ranks;
    rest = new ArrayDeque<>(arguments);
  }

  /** A prefix means a name of the first rank that it fits; names of no rank come last. */
  static List<String> normalize(
      CommandSpec command, List<Set<String>> ranks, List<String> arguments) throws UsageException {
    return new Getopt(command, ranks, arguments).normalize();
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
    List<OptionSpec> candidates =
        ranks.stream()
            .map(rank -> named(name -> name.startsWith(prefix) && rank.contains(name)))
            .filter(matches -> !matches.isEmpty())
            .findFirst()
            .orElseGet(() -> named(name -> name.startsWith(prefix)));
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

  private List<OptionSpec> named(Predicate<String> test) {
    return command.options().stream()
        .filter(option -> Arrays.stream(option.names()).anyMatch(test))
        .toList();
  }
}
