package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Pgleap;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;

class HelpTest {
  static Stream<List<String>> commands() {
    return Stream.concat(
        Stream.of(List.of()), Commands.tree().getSubcommands().keySet().stream().map(List::of));
  }

  @Test
  void everyOptionOfARestoreStandsUnderItsJob() {
    String help = Pgleap.run("--help").succeeded().out();
    assertThat(help)
        .containsSubsequence("Where to:", "--dbname", "Undoing an accident:", "--merge=");
    String others = help.substring(help.indexOf("Other options:"), help.indexOf("Commands:"));
    assertThat(Pattern.compile("--[\\w-]+").matcher(others).results().map(MatchResult::group))
        .containsExactlyInAnyOrder(
            "--help", "--version", "--verbose", "--progress", "--restrict-key");
  }

  /** picocli takes more kinds of declaration than {@link AnnotatedOptions} can fill in. */
  @ParameterizedTest
  @MethodSource("commands")
  void showsOnlyOptionsThatCanBeSet(List<String> command) {
    CommandLine tree = Commands.tree();
    CommandLine model = command.isEmpty() ? tree : tree.getSubcommands().get(command.get(0));
    assertThat(model.getCommandSpec().positionalParameters()).hasSize(1);
    for (ArgSpec argument : model.getCommandSpec().args()) {
      assertThat(argument.required() || argument.defaultValue() != null).isFalse();
      assertThat(argument.splitRegex()).isEmpty();
      assertThat(argument.auxiliaryTypes()[0])
          .as("%s", argument)
          .isIn(
              argument.type() == List.class
                  ? List.of(String.class)
                  : List.of(boolean.class, int.class, Integer.class, String.class, Path.class));
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void fitsTheWidthThatPostgresProgramsKeepTo(List<String> command) {
    assertThat(Pgleap.run(command, "--help").succeeded().out().lines())
        .anyMatch(line -> line.startsWith("Usage: pgleap"))
        .allMatch(line -> line.length() <= 95);
  }
}
