package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each released option and unique prefix means what it did, unless it is now a full name. */
class ReleasedOptionsTest {
  @Test
  void everyOptionAndUniquePrefixKeepsItsMeaning() throws IOException {
    assertMeaningsKept(false);
  }

  @Test
  void aNewOptionGetsOnlyThePrefixesThatAreLeft() throws IOException {
    assertMeaningsKept(true);
    assertThat(meaning("pgleap", options("pgleap", true), "--resume-")).isEqualTo("--resume-too");
  }

  private static void assertMeaningsKept(boolean withNewOptions) throws IOException {
    List<String> lines =
        Files.readAllLines(Fixtures.ROOT.resolve("fixtures/stored/options-0.1.0.txt"));
    Set<String> broken = new HashSet<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split(" ", -1);
      List<OptionSyntax> options = options(fields[0], withNewOptions);
      String name = fields[1];
      for (int length = fields[2].length(); length <= name.length(); length++) {
        String typed = name.substring(0, length);
        boolean anotherOption =
            !typed.equals(name) && options.stream().anyMatch(each -> each.names().contains(typed));
        String meaning = meaning(fields[0], options, typed);
        if (!anotherOption && !meaning.equals(fields[3])) {
          broken.add("%s %s meant %s, now: %s".formatted(fields[0], typed, fields[3], meaning));
        }
      }
    }
    assertThat(lines).hasSize(204);
    assertThat(broken).isEmpty();
  }

  private static List<OptionSyntax> options(String command, boolean withNewOptions) {
    Action action = command.equals("pgleap") ? new RestoreCommand() : Commands.subcommand(command);
    List<OptionSyntax> options = new ArrayList<>(new AnnotatedOptions(action).options());
    options.addAll(Commands.addedOptions(action, () -> {}, () -> {}));
    for (OptionSyntax option : withNewOptions ? List.copyOf(options) : List.<OptionSyntax>of()) {
      option.names().stream()
          .filter(name -> name.startsWith("--"))
          .forEach(name -> options.add(OptionSyntax.flag(List.of(name + "-too"), "", () -> {})));
    }
    return options;
  }

  /** The option's full name, and whether it takes the next word for its value. */
  private static String meaning(String command, List<OptionSyntax> options, String typed) {
    List<String> given = new ArrayList<>();
    List<OptionSyntax> recording = new ArrayList<>();
    for (OptionSyntax option : options) {
      OptionSyntax.Setter record =
          value -> given.add(option.longestName() + (option.takesValue() ? "=" + value : ""));
      recording.add(
          new OptionSyntax(option.names(), option.label(), option.fallback(), "", record));
    }
    try {
      Getopt.parse(recording, ReleasedOptions.ranks(command), List.of(typed, "NEXT"));
      return given.get(0);
    } catch (UsageException e) {
      return e.getMessage();
    }
  }
}
