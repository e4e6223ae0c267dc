package dev.pgleap.restore.trial;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gathers what a dry run finds, from the messages of its trial too, and prints it. */
final class Findings implements MessageListener {
  /** What only repeats the SQL, of which the first line is enough to tell the object. */
  private static final Pattern QUOTED_SQL =
      Pattern.compile(
          "(?s)^could not execute query: |ERROR:  |\nLINE \\d+: [^\n]*\n *\\^"
              + "|\n(QUERY:  |CONTEXT:  (SQL statement \"[A-Z]+ |PL/pgSQL function inline_code_block))"
              + ".*?(?=\nCommand was: |$)|\nCommand was: (DO \\$|EXPLAIN ).*");

  private static final Pattern REST_OF_COMMAND = Pattern.compile("(?s)(\nCommand was: [^\n]*).*");

  private final MessageListener caller;
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, Integer> timesRefused = new HashMap<>();
  private final List<String> gaps = new ArrayList<>();
  private final Map<String, Set<String>> problemsByCure = new LinkedHashMap<>();

  Findings(MessageListener caller) {
    this.caller = caller;
  }

  @Override
  public void report(Message message) {
    switch (message.level()) {
      case NOTE ->
          notes.add(message.text() + (message.hint() == null ? "" : "\nhint: " + message.hint()));
      case ERROR -> addRefusal(message);
      case VERBOSE, WARNING -> caller.report(message);
    }
  }

  void addProblem(Obstacle obstacle) {
    addProblem(obstacle.problem(), obstacle.cure());
  }

  private void addProblem(String problem, String cure) {
    problemsByCure.computeIfAbsent(cure, it -> new LinkedHashSet<>()).add(problem);
  }

  void addGap(String unchecked) {
    gaps.add(unchecked);
  }

  boolean hasProblems() {
    return !problemsByCure.isEmpty();
  }

  void noteOlderServer(Toc toc, int serverVersion) {
    int release = serverVersion / 1_00_00;
    Matcher dumped =
        Pattern.compile("\\d{1,4}").matcher(String.valueOf(toc.header().dumpVersion()));
    if (dumped.lookingAt() && Integer.parseInt(dumped.group()) > release) {
      notes.add(
          ("the server, PostgreSQL %s, is older than the archive's pg_dump %s; settings and planner"
                  + " statistics that it does not know are left out")
              .formatted(release, dumped.group()));
    }
  }

  void write(Plan plan, Appendable out) throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add(plan.settings().transactions().single() ? "Plan, in one transaction:" : "Plan:");
    for (Step step : Stream.concat(plan.drops().stream(), plan.steps().stream()).toList()) {
      String name = plan.toc().encoding().display(step.label());
      lines.add("  %-6s %s %s".formatted(verb(step), step.description(), name));
    }
    if (!notes.isEmpty()) {
      lines.add("Notes:");
      notes.forEach(note -> addItem(note, lines));
    }
    if (!gaps.isEmpty()) {
      lines.add("Not checked:");
      gaps.forEach(gap -> addItem(gap, lines));
    }
    lines.add(hasProblems() ? "Would fail:" : "No problems found.");
    problemsByCure.forEach(
        (cure, problems) -> {
          problems.forEach(problem -> addItem(withCount(problem), lines));
          if (!cure.isEmpty()) {
            lines.add("    hint: " + cure);
          }
        });
    for (String line : lines) {
      // A name may hold line breaks and terminal escapes.
      out.append(line.replaceAll("\\p{Cc}", " ")).append('\n');
    }
  }

  /** A missing schema, say, fails many statements in the same words; one is shown. */
  private void addRefusal(Message error) {
    String text = QUOTED_SQL.matcher(error.text()).replaceAll("");
    if (timesRefused.merge(firstLine(text), 1, Integer::sum) == 1) {
      addProblem(
          REST_OF_COMMAND.matcher(text).replaceFirst("$1"),
          Objects.requireNonNullElse(error.hint(), ""));
    }
  }

  private String withCount(String problem) {
    String first = firstLine(problem);
    int times = timesRefused.getOrDefault(first, 1);
    return times == 1
        ? problem
        : first + " (" + times + " times)" + problem.substring(first.length());
  }

  private static String firstLine(String text) {
    return text.lines().findFirst().orElse("");
  }

  private static void addItem(String text, List<String> lines) {
    List<String> parts = text.strip().lines().toList();
    for (int at = 0; at < parts.size(); at++) {
      lines.add((at == 0 ? "  " : "    ") + parts.get(at));
    }
  }

  private static String verb(Step step) {
    if (step instanceof Step.Added) {
      return step instanceof Step.Change change
          ? change.verb().name().toLowerCase(Locale.ROOT)
          : "run";
    }
    return step instanceof Step.Drop ? "drop" : step.definesSchema() ? "create" : "load";
  }
}
