package dev.pgleap.dropin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wrong command line gets pg_restore's message and exit code. */
class UsageDifferentialTest {
  private static final Path ARCHIVE = Fixtures.archive("small-gzip-file.dump");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-s",
        "-f- another.dump",
        "-f- -d postgres -h /nowhere",
        "--restrict-key=k -d postgres -h /nowhere",
        "-f- --restrict-key=",
        "-f- --restrict-key=a-b",
        "-f- -s -a",
        "-f- -s --statistics-only",
        "-f- -a --statistics-only",
        "-f- -a --no-data",
        "-f- -s --no-schema",
        "-f- --statistics-only --no-statistics",
        "-f- --statistics --no-statistics",
        "-f- -a --statistics",
        "-f- -s --statistics",
        "-f- -c -a",
        "-f- -1 --transaction-size=5",
        "-f- -C -1",
        "-f- -1 -j2",
        "-f- --if-exists",
        "-f- -Fx",
        "-f- --section=middle",
        "-f- -j0",
        "-f- -j-1",
        "-f- -j two",
        "-f- -j 2x",
        "-f- -j 99999999999",
        "-f- --transaction-size=0",
        "-f- --transaction-size=many",
        "-f- --nonsense",
        "-f- -y",
        "-f- -t",
        "-f- --table",
        "-f- --clean=yes",
        "-l -s -a",
        "-f- --if-exists -C -1 -c -a -s",
        "-f- --strict-names -t absent",
        "-f- --strict-names -t absent -n missing",
        "-l --strict-names -I absent",
      })
  void isRefusedInTheSameWords(String line) {
    List<String> options = OptionSets.words(line);
    Result theirs = Postgres.pgRestore(ARCHIVE, options).exited(1);
    Result ours = Pgleap.run(ARCHIVE, options);

    Judge.assertSameOutput(theirs, ours);
    assertThat(Judge.complaints(ours)).containsAll(Judge.complaints(theirs)).isNotEmpty();
  }

  @Test
  void anAmbiguousPrefixIsRefused() {
    Judge.assertSameRun("-l", "--no-s", ARCHIVE).exited(1);
    assertThat(Pgleap.run("-l", "--no-s", ARCHIVE).err()).contains("'--no-s' is ambiguous");
  }

  @Test
  void everyPrefixThatPgRestoreAcceptsKeepsItsMeaning() {
    String help = Postgres.pgRestore("--help").out();
    for (String option : matches("--[a-z-]+=?", help)) {
      String name = option.replace("=", "");
      if (List.of("--help", "--version", "--password").contains(name)) {
        continue;
      }
      String value = option.endsWith("=") ? "=" + sampleValue(name) : "";
      // The shortest is the one that our own options are most likely to make ambiguous.
      int length = "--x".length();
      while (Postgres.pgRestore(name.substring(0, length) + value).err().contains("ambiguous")) {
        length++;
      }
      Judge.assertSameRun("-l", name.substring(0, length) + value, ARCHIVE);
    }
  }

  @Test
  void theHelpHasEveryOptionOfPgRestore() {
    String option = "(?<= )(--[a-z-]+|-[^- ](?=,))";
    assertThat(matches(option, Pgleap.run("--help").succeeded().out()))
        .containsAll(matches(option, Postgres.pgRestore("--help").out()))
        .contains("-1", "--clean");
  }

  private static String sampleValue(String option) {
    return switch (option) {
      case "--file" -> "-";
      case "--format" -> "c";
      case "--section" -> "data";
      case "--jobs", "--port", "--transaction-size" -> "2";
      case "--filter", "--use-list" -> "/dev/null";
      default -> "orders";
    };
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(MatchResult::group).toList();
  }
}
