package dev.pgleap.restore.database;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.db.TargetCatalog;
import dev.pgleap.plan.Draft;
import dev.pgleap.plan.Planner;
import dev.pgleap.plan.fit.Fitting;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.table.Reversions;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.CleanQuery;
import dev.pgleap.plan.target.DropImpactQuery;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.restore.session.ErrorCauses;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans a restore into a database, looking at the target where the options call for it. */
public final class Preparation {
  private static final String LOCK_NOT_AVAILABLE = "55P03";

  private final Toc toc;
  private final Planner planner;
  private final Session session;
  private final MessageListener messages;

  public Preparation(Toc toc, Planner planner, Session session, MessageListener messages) {
    this.toc = toc;
    this.planner = planner;
    this.session = session;
    this.messages = messages;
  }

  /** Changes nothing. The session is new, and the restore goes on to use it. */
  Plan plan() throws IOException {
    return draft(inspect(planner.questions()), 0).orRefuse();
  }

  public Target inspect(Set<ObjectClass> questions) throws IOException {
    DropImpactQuery impact = planner.dropImpactQuery(session.serverVersion());
    return new TargetCatalog(session, toc.encoding())
        .read(planner.factQueries(), questions, impact);
  }

  /** The planner's draft, with the obstacles that a {@link TrialReplacement} adds. */
  public Draft draft(Target target, int lockSeconds) throws IOException {
    Draft draft = planner.draft(target, messages);
    List<Obstacle> obstacles = new ArrayList<>(draft.obstacles());
    Fitting fitting = planner.fitting(draft.plan(), target);
    Plan plan = fitting.apply(impactOf(fitting.question()), obstacles, messages);
    List<Message> warnings = new ArrayList<>();
    if (!target.replaced().isEmpty() && obstacles.stream().allMatch(Obstacle::isDiscardable)) {
      messages.report(Message.verbose("comparing the live definitions with the archive's"));
      try {
        TrialReplacement.Outcome outcome =
            new TrialReplacement(plan, session).replace(target.replaced(), lockSeconds);
        Reversions reversions = planner.compare(outcome.live(), outcome.restored());
        plan = outcome.plan();
        obstacles.addAll(reversions.losses());
        warnings.addAll(reversions.warnings());
      } catch (SqlError e) {
        obstacles.add(failure(e));
      }
    }
    draft = planner.discardNewer(new Draft(plan, obstacles), warnings);
    if (draft.obstacles().isEmpty()) {
      warnings.forEach(
          each -> Cause.WOULD_DISCARD.tell(messages, Finding.Kind.WARNING, toc, null, each));
    }
    return draft;
  }

  private CleanQuery.Impact impactOf(@Nullable CleanQuery query) throws IOException {
    try {
      return query == null
          ? CleanQuery.Impact.UNKNOWN
          : new TargetCatalog(session, toc.encoding()).impact(query);
    } catch (SqlError refusal) {
      String problem = "could not check what would block the drops of --clean: ";
      messages.report(
          Message.warning(problem + toc.encoding().display(refusal.primaryMessage()), null));
      return CleanQuery.Impact.UNKNOWN;
    }
  }

  private static Obstacle failure(SqlError error) {
    // The context only repeats the SQL.
    String words = String.valueOf(error.getMessage()).split("\n(CONTEXT|QUERY):", 2)[0].strip();
    return new Obstacle(
        ErrorCauses.of(null, error),
        "a trial of the replacement failed, so the definitions were not compared: " + words,
        error.sqlState().equals(LOCK_NOT_AVAILABLE)
            ? "try again when no long transaction uses the tables"
            : "mend that, or restore beside the live table with --rename-table");
  }
}
