package dev.pgleap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Pgleap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HelpTest {
  static Stream<List<String>> commands() {
    return Stream.concat(
        Stream.of(List.of()), Commands.tree().getSubcommands().keySet().stream().map(List::of));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void fitsTheWidthThatPostgresProgramsKeepTo(List<String> command) {
    assertThat(Pgleap.run(command, "--help").succeeded().out().lines())
        .anyMatch(line -> line.startsWith("Usage: pgleap"))
        .allMatch(line -> line.length() <= 95);
  }
}
