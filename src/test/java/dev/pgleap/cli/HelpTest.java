package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Pgleap;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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

  @ParameterizedTest
  @MethodSource("commands")
  void fitsTheWidthThatPostgresProgramsKeepTo(List<String> command) {
    assertThat(Pgleap.run(command, "--help").succeeded().out().lines())
        .anyMatch(line -> line.startsWith("Usage: pgleap"))
        .allMatch(line -> line.length() <= 95);
  }
}
