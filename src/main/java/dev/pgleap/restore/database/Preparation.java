package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.db.Catalog;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.target.CasualtyQuery;
import dev.pgleap.plan.target.ObjectClass;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.planner.Planner;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Plans a restore into a database, looking at the target where the options call for it. */
final class Preparation {
  private static final String LOCK_NOT_AVAILABLE = "55P03";

  private Preparation() {}

  /** Changes nothing. The session is new, and the restore goes on to use it. */
  static Plan plan(Toc toc, RestoreOptions options, Session session, MessageListener messages)
      throws IOException {
    Target target = inspect(toc, options, session, Planner.questions(options));
    Planner.Draft draft = Planner.draft(toc, options, target, messages);
    return weighLosses(draft, target, session, 0, messages).orRefuse();
  }

  static Target inspect(
      Toc toc, RestoreOptions options, Session session, Set<ObjectClass> questions)
      throws IOException {
    CasualtyQuery casualties = Planner.casualtyQuery(toc, options, session.serverVersion());
    return new Catalog(session, toc.encoding()).read(questions, casualties);
  }

  /**
   * Adds to the obstacles what a {@link Rehearsal} finds, and lifts and lists those that {@code
   * --discard-newer} covers.
   */
  static Planner.Draft weighLosses(
      Planner.Draft draft,
      Target target,
      Session session,
      int lockSeconds,
      MessageListener messages)
      throws IOException {
    Plan plan = draft.plan();
    List<Obstacle> obstacles = new ArrayList<>(draft.obstacles());
    List<Message> warnings = new ArrayList<>();
    if (!target.replaced().isEmpty() && obstacles.stream().allMatch(Obstacle::isDiscardable)) {
      messages.report(Message.verbose("comparing the live definitions with the archive's"));
      try {
        Rehearsal.Outcome outcome =
            new Rehearsal(plan, session).replace(target.replaced(), lockSeconds);
        plan = outcome.plan();
        obstacles.addAll(outcome.reversions().losses());
        warnings.addAll(outcome.reversions().warnings());
      } catch (SqlError e) {
        obstacles.add(failure(e));
      }
    }
    Set<String> problems = new HashSet<>();
    obstacles.removeIf(obstacle -> !problems.add(obstacle.problem()));
    if (plan.has(RestoreFlag.DISCARD_NEWER)) {
      obstacles.stream()
          .filter(Obstacle::isDiscardable)
          .forEach(
              loss ->
                  warnings.add(Message.warning("--discard-newer will " + loss.discard(), null)));
      obstacles.removeIf(Obstacle::isDiscardable);
    }
    if (obstacles.isEmpty()) {
      warnings.forEach(messages::report);
    }
    return new Planner.Draft(plan, obstacles);
  }

  private static Obstacle failure(SqlError error) {
    // The context only repeats the SQL.
    String words = String.valueOf(error.getMessage()).split("\n(CONTEXT|QUERY):", 2)[0].strip();
    return new Obstacle(
        "a trial of the replacement failed, so the definitions were not compared: " + words,
        error.sqlState().equals(LOCK_NOT_AVAILABLE)
            ? "try again when no long transaction uses the tables"
            : "mend that, or restore beside the live table with --rename-table");
  }
}
