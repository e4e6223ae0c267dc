package dev.pgleap.plan.forecast;

import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import java.util.List;

/** What the target's release of PostgreSQL means for a plan as a whole. */
public final class ServerRelease {
  private static final int FIRST_WITH_ONLY_STANDARD_STRINGS = 19_00_00;

  private ServerRelease() {}

  /** Names what the server cannot import, and returns what it would misread. */
  public static List<Obstacle> check(Plan plan, int serverVersion, MessageListener messages) {
    long statistics =
        plan.steps().stream()
            .filter(step -> step instanceof Step.Define define && define.isUnknownTo(serverVersion))
            .count();
    if (statistics > 0) {
      Cause.SERVER_TOO_OLD.skipped(
          messages,
          plan.toc(),
          null,
          "left out %d entries of planner statistics, which this server cannot import; run ANALYZE"
              .formatted(statistics));
    }
    if (plan.toc().standardStrings() || serverVersion < FIRST_WITH_ONLY_STANDARD_STRINGS) {
      return List.of();
    }
    return List.of(
        new Obstacle(
            Cause.NONSTANDARD_STRINGS,
            "the archive needs standard_conforming_strings = off, which PostgreSQL 19 and later"
                + " refuse, so its backslashes would be doubled"));
  }
}
