package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.format.Container;
import dev.pgleap.plan.Draft;
import dev.pgleap.plan.Planner;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what a restore would do and what would fail, and changes nothing. */
public final class DryRun {
  /** The application's queries queue up behind a request for a table's lock. */
  private static final int LOCK_SECONDS = 2;

  private final Toc toc;
  private final Appendable out;

  private DryRun(Toc toc, Appendable out) {
    this.toc = toc;
    this.out = out;
  }

  /** Returns whether the restore should work. */
  public static boolean report(
      Container container,
      Connector connector,
      Planner planner,
      Appendable out,
      MessageListener messages)
      throws IOException {
    Toc toc = planner.toc();
    List<Message> remarks = new ArrayList<>();
    MessageListener listener =
        message -> {
          if (message.level() == Message.Level.NOTE) {
            remarks.add(message);
          } else {
            messages.report(message);
          }
        };
    Target target;
    Draft draft;
    try (Session session = connector.connect(null, toc.encoding())) {
      Preparation preparation = new Preparation(toc, planner, session, listener);
      target = preparation.inspect(EnumSet.allOf(ObjectClass.class));
      draft = preparation.draft(target, LOCK_SECONDS);
    }
    List<Obstacle> obstacles = planner.forecast(draft, target);
    DryRun report = new DryRun(toc, out);
    report.writePlan(draft.plan());
    report.writeRemarks(remarks, target.version());
    report.writeObstacles(obstacles);
    return obstacles.isEmpty();
  }

  private void writePlan(Plan plan) throws IOException {
    line(plan.settings().transactions().single() ? "Plan, in one transaction:" : "Plan:");
    for (Step step : Stream.concat(plan.drops().stream(), plan.steps().stream()).toList()) {
      String name = toc.encoding().display(step.label());
      line("  %-6s %s %s".formatted(verb(step), step.description(), name));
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

  private void writeRemarks(List<Message> remarks, int serverVersion) throws IOException {
    List<String> lines = new ArrayList<>(remarks.stream().map(Message::text).toList());
    int release = serverVersion / 1_00_00;
    Matcher dumped =
        Pattern.compile("\\d{1,4}").matcher(String.valueOf(toc.header().dumpVersion()));
    if (dumped.lookingAt() && Integer.parseInt(dumped.group()) > release) {
      lines.add(
          ("the server, PostgreSQL %s, is older than the archive's pg_dump %s; settings and planner"
                  + " statistics that it does not know are left out")
              .formatted(release, dumped.group()));
    }
    if (!lines.isEmpty()) {
      line("Notes:");
    }
    for (String text : lines) {
      line("  " + text);
    }
  }

  private void writeObstacles(List<Obstacle> obstacles) throws IOException {
    line(obstacles.isEmpty() ? "No problems found." : "Would fail:");
    Map<String, List<Obstacle>> byCure =
        obstacles.stream()
            .collect(
                Collectors.groupingBy(Obstacle::cure, LinkedHashMap::new, Collectors.toList()));
    for (Map.Entry<String, List<Obstacle>> group : byCure.entrySet()) {
      for (Obstacle obstacle : group.getValue()) {
        line("  " + obstacle.problem());
      }
      line("    hint: " + group.getKey());
    }
  }

  /** A name may hold line breaks and terminal escapes. */
  private void line(String text) throws IOException {
    out.append(text.replaceAll("\\p{Cc}", " ")).append('\n');
  }
}
