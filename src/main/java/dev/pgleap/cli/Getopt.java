package dev.pgleap.cli;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads arguments with GNU getopt's habits, and sets each option as it comes. */
final class Getopt {
  private final List<OptionSyntax> options;
  private final List<Set<String>> ranks;
  private final Deque<String> rest;

  private Getopt(List<OptionSyntax> options, List<Set<String>> ranks, List<String> arguments) {
    this.options = options;
    this.ranks = ranks;
    rest = new ArrayDeque<>(arguments);
  }

  /**
   * Returns the operands. A prefix means a name of the first rank that it fits; names of no rank
   * come last.
   */
  static List<String> parse(
      List<OptionSyntax> options, List<Set<String>> ranks, List<String> arguments)
      throws UsageException {
    return new Getopt(options, ranks, arguments).parse();
  }

  private List<String> parse() throws UsageException {
    List<String> operands = new ArrayList<>();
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
    return operands;
  }

  private void longOption(String argument) throws UsageException {
    String[] parts = argument.split("=", 2);
    OptionSyntax option = resolve(parts[0]);
    String value = parts.length == 2 ? parts[1] : null;
    String quoted = "option '" + option.longestName() + "' ";
    if (value != null && !option.takesValue()) {
      throw new UsageException(quoted + "doesn't allow an argument", true);
    }
    add(option, value, quoted + "requires an argument");
  }

  private void shortOptions(String bundle) throws UsageException {
    for (int at = 1; at < bundle.length(); at++) {
      char letter = bundle.charAt(at);
      OptionSyntax option = find("-" + letter);
      if (option == null) {
        throw new UsageException("invalid option -- '" + letter + "'", true);
      }
      boolean takesRest = option.takesValue() && at + 1 < bundle.length();
      add(
          option,
          takesRest ? bundle.substring(at + 1) : null,
          "option requires an argument -- '" + letter + "'");
      if (takesRest) {
        return;
      }
    }
  }

  private void add(OptionSyntax option, @Nullable String attached, String ifMissing)
      throws UsageException {
    if (!option.takesValue()) {
      option.setter().set("");
      return;
    }
    String value = attached;
    if (value == null) {
      value = option.fallback() != null ? option.fallback() : rest.poll();
    }
    if (value == null) {
      throw new UsageException(ifMissing, true);
    }
    option.setter().set(value);
  }

  private OptionSyntax resolve(String prefix) throws UsageException {
    OptionSyntax exact = find(prefix);
    if (exact != null) {
      return exact;
    }
    List<OptionSyntax> candidates =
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

  private @Nullable OptionSyntax find(String name) {
    for (OptionSyntax option : options) {
      if (option.names().contains(name)) {
        return option;
      }
    }
    return null;
  }

  private List<OptionSyntax> named(Predicate<String> test) {
    return options.stream().filter(option -> option.names().stream().anyMatch(test)).toList();
  }
}
