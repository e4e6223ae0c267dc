package dev.pgleap.dropin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Result;
import java.util.List;
import java.util.regex.Pattern;

/** Compares what pgleap does with what the real pg_restore 18 does. */
public final class Judge {
  static final List<String> SCRIPT = List.of("--restrict-key=judge", "-f", "-");

  private static final Pattern COMPLETION_TIME = Pattern.compile("(?m)^-- Completed on .*$");
  private static final int CONTEXT_LINES = 4;

  private Judge() {}

  /** Runs both programs, and wants the same exit code and the same bytes on standard output. */
  static Result assertSameRun(Object... arguments) {
    Result theirs = Postgres.pgRestore(arguments);
    assertSameOutput(theirs, Pgleap.run(arguments));
    return theirs;
  }

  static void assertSameOutput(Result theirs, Result ours) {
    assertThat(ours.exitCode()).as("%s\n%s", theirs, ours).isEqualTo(theirs.exitCode());
    assertSameText(ours.toString(), withoutClock(theirs.raw()), withoutClock(ours.raw()));
  }

  /** Shows only the first difference, since scripts are long. */
  public static void assertSameText(String description, String expected, String actual) {
    if (expected.equals(actual)) {
      return;
    }
    List<String> wanted = List.of(expected.split("\n", -1));
    List<String> found = List.of(actual.split("\n", -1));
    int line = 0;
    while (line < Math.min(wanted.size(), found.size())
        && wanted.get(line).equals(found.get(line))) {
      line++;
    }
    throw new AssertionError(
        "%s\nline %d differs; expected:\n%s\nbut found:\n%s"
            .formatted(description, line + 1, around(wanted, line), around(found, line)));
  }

  /** The lines of standard error that carry the program's name, without it and without hints. */
  static List<String> complaints(Result result) {
    return result
        .err()
        .lines()
        .filter(line -> line.matches("(\\S*pg_restore|pgleap): (?!hint: |detail: ).*"))
        .map(line -> line.substring(line.indexOf(": ") + 2))
        .toList();
  }

  private static String withoutClock(String script) {
    return COMPLETION_TIME.matcher(script).replaceAll("-- Completed on");
  }

  private static String around(List<String> lines, int line) {
    int end = Math.min(lines.size(), line + CONTEXT_LINES);
    return String.join("\n", lines.subList(Math.max(0, line - CONTEXT_LINES), end));
  }
}
