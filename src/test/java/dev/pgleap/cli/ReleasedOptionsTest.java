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
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Each released option and unique prefix means what it did, unless it is now a full name. */
class ReleasedOptionsTest {
  @Test
  void everyOptionAndUniquePrefixKeepsItsMeaning() throws IOException {
    assertMeaningsKept(Commands.tree());
  }

  @Test
  void aNewOptionGetsOnlyThePrefixesThatAreLeft() throws IOException {
    CommandLine tree = Commands.tree();
    List<CommandLine> commands = new ArrayList<>(tree.getSubcommands().values());
    commands.add(tree);
    for (CommandLine command : commands) {
      for (String name : List.copyOf(command.getCommandSpec().optionsMap().keySet())) {
        if (name.startsWith("--")) {
          command.getCommandSpec().addOption(OptionSpec.builder(name + "-too").build());
        }
      }
    }
    assertMeaningsKept(tree);
    assertThat(meaning(tree, "--resume-")).isEqualTo("--resume-too");
  }

  private static void assertMeaningsKept(CommandLine tree) throws IOException {
    List<String> lines =
        Files.readAllLines(Fixtures.ROOT.resolve("fixtures/stored/options-0.1.0.txt"));
    Set<String> broken = new HashSet<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split(" ", -1);
      CommandLine command =
          fields[0].equals("pgleap") ? tree : tree.getSubcommands().get(fields[0]);
      assertThat(command).as(fields[0]).isNotNull();
      String name = fields[1];
      for (int length = fields[2].length(); length <= name.length(); length++) {
        String typed = name.substring(0, length);
        boolean anotherOption =
            !typed.equals(name) && command.getCommandSpec().optionsMap().containsKey(typed);
        String meaning = meaning(command, typed);
        if (!anotherOption && !meaning.equals(fields[3])) {
          broken.add("%s %s meant %s, now: %s".formatted(fields[0], typed, fields[3], meaning));
        }
      }
    }
    assertThat(lines).hasSize(204);
    assertThat(broken).isEmpty();
  }

  /** The option's full name, and whether it takes the next word for its value. */
  private static String meaning(CommandLine command, String typed) {
    try {
      return Commands.normalize(command, List.of(typed, "NEXT")).get(0);
    } catch (UsageException e) {
      return e.getMessage();
    }
  }
}
