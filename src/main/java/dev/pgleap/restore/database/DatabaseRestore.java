package dev.pgleap.restore.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.Section;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.plan.Planner;
import dev.pgleap.plan.adapt.KeyCycles;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.Stop;
import dev.pgleap.restore.Activity;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.restore.adapt.Retries;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.restore.resume.Resume;
import dev.pgleap.restore.session.CrashWatch;
import dev.pgleap.restore.session.Durability;
import dev.pgleap.restore.session.Errors;
import dev.pgleap.restore.session.ReportBuilder;
import dev.pgleap.restore.session.Sessions;
import dev.pgleap.restore.session.TableOutcomes;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out a restore into a database, from the first connection to the last flush. */
public final class DatabaseRestore {
  private final Container container;
  private final Observers observers;
  private final MessageListener messages;
  private final ReportBuilder report;
  private final TableOutcomes tables;
  private final Stop stop;
  private final Sessions sessions;
  private @Nullable Durability durability;

  private DatabaseRestore(
      Container container,
      Connector connector,
      Toc toc,
      Stop stop,
      Observers observers,
      ReportBuilder report,
      TableOutcomes tables) {
    this.tables = tables;
    this.report = report;
    this.container = container;
    this.observers = observers;
    messages = observers.messages();
    this.stop = stop;
    sessions = new Sessions(connector, toc.encoding(), stop);
  }

  public static void restore(
      Container container,
      Connector connector,
      Planner planner,
      Observers observers,
      ReportBuilder report,
      TableOutcomes tables)
      throws IOException {
    try (Stop stop = new Stop(observers)) {
      new DatabaseRestore(container, connector, planner.toc(), stop, observers, report, tables)
          .restoreAndCleanUp(
              session ->
                  new Preparation(planner.toc(), planner, session, observers.messages()).plan(),
              Map.of());
    }
  }

  /** Carries out a ready plan of one job on that session, with these rows for the stored ones. */
  public static void restore(
      Container container,
      Session session,
      Plan plan,
      Map<Integer, byte[]> rows,
      Observers observers)
      throws IOException {
    try (Stop stop = new Stop(observers)) {
      new DatabaseRestore(
              container,
              (database, encoding) -> session,
              plan.toc(),
              stop,
              observers,
              new ReportBuilder(MessageListener.NONE),
              new TableOutcomes())
          .restoreAndCleanUp(unused -> plan, rows);
    }
  }

  private interface Planning {
    Plan plan(Session session) throws IOException;
  }

  private void restoreAndCleanUp(Planning planning, Map<Integer, byte[]> rows) throws IOException {
    try (sessions) {
      restore(planning, rows);
    } catch (IOException | RuntimeException | Error e) {
      stop.because(e);
      if (durability != null) {
        durability.flushAfterFailure(messages);
      }
      stop.check();
    }
  }

  private void restore(Planning planning, Map<Integer, byte[]> rows) throws IOException {
    messages.report(Message.verbose("connecting to database for restore"));
    Session session = sessions.open();
    if (sessions.arePooled()) {
      messages.report(Message.verbose("connected through a pooler or proxy"));
    }
    Plan plan = planning.plan(session);
    report.expect(plan);
    Errors errors = new Errors(plan, stop, messages);
    CrashWatch crashes = new CrashWatch(plan, sessions, session);
    Resume resume = null;
    if (plan.settings().resumes()) {
      resume = new Resume(plan, container.size(), sessions, session, messages);
      plan = resume.whatIsLeft(tables, errors);
      report.allArrivedBut(plan.dataEntries());
      session = resume.openWorkingSession();
    }
    ArchiveData data = new ArchiveData(container, plan, ReadPurpose.DATABASE, messages);
    data.substitute(rows);
    data.checkEncodingFor(session);
    data.verifyIfIrreversible(stop);
    durability = new Durability(plan, sessions);
    try (data;
        Activity activity = new Activity(plan, data, observers)) {
      Journal journal = resume == null ? null : resume.journal();
      Retries retries = plan.settings().adapts() ? new Retries(plan, journal, messages) : null;
      RestoreContext context =
          new RestoreContext(
              plan,
              data,
              tables,
              new PostponedLoads(plan, data.session().forwardOnly()),
              sessions,
              durability,
              journal,
              retries,
              errors,
              stop,
              activity,
              report,
              messages);
      carryOut(context, new Job(context, 0, session), resume, crashes);
      activity.timings().forEach(line -> messages.report(Message.verbose(line)));
    } finally {
      errors.sumUp();
    }
    data.conclude(errors.count(), errors.first());
  }

  private void carryOut(
      RestoreContext context, Job leader, @Nullable Resume resume, CrashWatch crashes)
      throws IOException {
    Plan plan = context.plan();
    List<Step> steps = plan.steps();
    leader.start();
    boolean createsDatabase = steps.stream().anyMatch(DatabaseRestore::isDatabase);
    if (resume != null && !createsDatabase) {
      resume.begin(leader.connection(), context.errors().count());
    }
    if (!plan.drops().isEmpty()) {
      context.activity().phase("drops", () -> leader.drop(plan.drops()));
    }
    if (resume != null && createsDatabase) {
      // The journal lives in the new database, so that comes first, after the roles made for it.
      Map<Boolean, List<Step>> first =
          steps.stream().collect(partitioningBy(step -> isDatabase(step) || isForRoles(step)));
      leader.runInOrder(requireNonNull(first.get(true)));
      steps = requireNonNull(first.get(false));
      resume.begin(leader.connection(), context.errors().count());
    }
    int inseparable = KeyCycles.inseparable(steps);
    if (inseparable > 0) {
      leader.runAllOrNone(steps.subList(0, inseparable));
      steps = steps.subList(inseparable, steps.size());
    }
    if (plan.settings().jobs() > 1) {
      new ParallelRestore(context, leader).restore(steps);
    } else {
      restoreSerially(context, leader, steps);
    }
    context.data().finish();
    leader.commit();
    LaggingSequences.warn(context, leader.connection());
    crashes.check(leader.connection().session());
    if (resume != null) {
      resume.journal().drop(leader.connection());
    }
    context.durability().flush(leader.connection().session());
  }

  private static void restoreSerially(RestoreContext context, Job job, List<Step> steps)
      throws IOException {
    String phase = "pre-data";
    int from = 0;
    for (int to = 0; to <= steps.size(); to++) {
      String next = to < steps.size() ? phaseOf(steps.get(to), phase) : "";
      if (!next.equals(phase) && to > from) {
        List<Step> stretch = steps.subList(from, to);
        context.activity().phase(phase, () -> job.runInOrder(stretch));
        from = to;
      }
      phase = next;
    }
  }

  private static String phaseOf(Step step, String previous) {
    Section section =
        step instanceof Step.OfEntry archived ? archived.entry().section() : Section.NONE;
    return switch (step.pass()) {
      case MAIN ->
          section == Section.NONE
              ? previous
              : section.name().toLowerCase(Locale.ROOT).replace('_', '-');
      case ACL -> "privileges";
      case POST_ACL -> "refreshes";
      case ANALYZE -> "analyze";
    };
  }

  private static boolean isForRoles(Step step) {
    return step instanceof Step.Change change && change.kind() == EntryKind.ROLE;
  }

  private static boolean isDatabase(Step step) {
    return step.is(EntryKind.DATABASE);
  }
}
