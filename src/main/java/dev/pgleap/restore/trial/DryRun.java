package dev.pgleap.restore.trial;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.format.Container;
import dev.pgleap.plan.Draft;
import dev.pgleap.plan.Planner;
import dev.pgleap.plan.forecast.NewerSyntax;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Obstacle;
import dev.pgleap.plan.target.Target;
import dev.pgleap.progress.Observers;
import dev.pgleap.restore.database.Preparation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Says what a restore would do, what would fail and what was not checked. A {@link Trial} judges
 * what it can, and the planner's forecast the rest.
 */
public final class DryRun {
  private static final String BY_NAME_ONLY = "definitions, privileges and rows, except by name: ";
  private static final ObjectName JOURNAL = ObjectClass.SCHEMA.named("pgleap_resume");

  private final Container container;
  private final Planner planner;
  private final Observers observers;
  private final Findings findings;

  private DryRun(Container container, Planner planner, Observers caller) {
    this.container = container;
    this.planner = planner;
    findings = new Findings(caller.messages());
    observers = new Observers(findings, caller.progress(), caller.cancelled());
  }

  /**
   * Returns whether the restore should work.
   *
   * @param connector takes the listener that is to hear the server's notices
   */
  public static boolean report(
      Container container,
      Function<MessageListener, Connector> connector,
      Planner planner,
      Appendable out,
      Observers observers)
      throws IOException {
    DryRun run = new DryRun(container, planner, observers);
    Toc toc = planner.toc();
    Plan plan;
    try (Session session = connector.apply(run.findings).connect(null, toc.encoding())) {
      Preparation preparation = new Preparation(toc, planner, session, run.findings);
      Target target = preparation.inspect(EnumSet.allOf(ObjectClass.class));
      Draft draft = preparation.draft(target, TrialSession.LOCK_SECONDS);
      plan = draft.plan();
      run.judge(draft, target, session);
    }
    run.findings.write(plan, out);
    return !run.findings.hasProblems();
  }

  private void judge(Draft draft, Target target, Session session) throws IOException {
    Plan plan = draft.plan();
    Predicate<Step> untried = step -> true;
    Predicate<ObjectName> lacksRows = table -> true;
    if (session.isTrue("SELECT pg_catalog.current_setting('transaction_read_only') = 'on'")) {
      findings.addProblem(
          new Obstacle(
              Cause.OTHER,
              "the session is read-only",
              "connect to the primary server, with default_transaction_read_only off"));
      findings.addGap(BY_NAME_ONLY + "a trial needs to write");
    } else if (!draft.obstacles().isEmpty()) {
      findings.addGap(BY_NAME_ONLY + "the restore would be refused before it began");
    } else if (mayBeUnderWay(plan, target)) {
      untried = step -> false;
      findings.addGap("anything but the options: --resume would go on from an earlier run");
    } else if (!target.replaced().isEmpty()) {
      untried = step -> false; // The preparation has tried the replacement.
      findings.addGap("the rows, and the keys that tie them to existing tables");
    } else {
      Trial trial = new Trial(container, plan, target, observers);
      trial.run(session);
      trial.gaps().forEach(findings::addGap);
      untried = trial::isUntried;
      lacksRows = trial::lacksRowsOf;
    }
    // The server says only "syntax error", where this names the release that is needed.
    Predicate<Step> unproven = findings.hasProblems() ? step -> true : untried;
    Plan doubtful = plan.with(plan.drops(), plan.steps().stream().filter(unproven).toList());
    planner.forecast(draft, target, untried).forEach(findings::addProblem);
    NewerSyntax.in(doubtful, target.version()).forEach(findings::addProblem);
    noteKeysToEmptyTables(plan, untried, lacksRows);
    findings.noteOlderServer(plan.toc(), target.version());
  }

  private static boolean mayBeUnderWay(Plan plan, Target target) {
    return plan.settings().resumes()
        && (target.has(JOURNAL)
            || plan.entrySteps().stream()
                .filter(step -> step.is(EntryKind.DATABASE))
                .anyMatch(step -> target.has(ObjectClass.DATABASE.named(step.entry().tag()))));
  }

  /** Where the trial had all the rows, the server has judged these keys. */
  private void noteKeysToEmptyTables(
      Plan plan, Predicate<Step> untried, Predicate<ObjectName> lacksRows) {
    Catalog catalog = plan.catalog().get();
    Set<Integer> planned = new HashSet<>();
    plan.entrySteps().forEach(step -> planned.add(step.entry().dumpId()));
    for (Step.OfEntry step : plan.entrySteps()) {
      if (!step.is(EntryKind.FK_CONSTRAINT) || catalog.isUnvalidated(step.entry())) {
        continue;
      }
      TocEntry from = catalog.outermost(step.entry());
      TocEntry to = catalog.find(catalog.referencedBy(step.entry()));
      if (to != null
          && planned.contains(to.dumpId())
          && (untried.test(step) || lacksRows.test(Catalog.relationName(from)))
          && hasData(catalog, from, planned::contains)
          && hasData(catalog, to, id -> !planned.contains(id))) {
        findings.report(
            Message.warning(
                "%s fails if any row refers to the rows of %s that are left out"
                    .formatted(catalog.describe(step.entry()), catalog.describe(to)),
                "leave out the referring rows too, or add --adapt"));
      }
    }
  }

  private static boolean hasData(Catalog catalog, TocEntry table, Predicate<Integer> dumpId) {
    return catalog.hierarchy().withPartitions(table).stream()
        .map(catalog::data)
        .anyMatch(data -> data != null && dumpId.test(data.dumpId()));
  }
}
