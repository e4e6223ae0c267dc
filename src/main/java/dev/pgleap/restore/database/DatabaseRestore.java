package dev.pgleap.restore.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Session;
import dev.pgleap.format.Container;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.plan.Pass;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.plan.TableFamilies;
import dev.pgleap.restore.Activity;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.restore.Stop;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.restore.resume.Resume;
import dev.pgleap.restore.session.CrashWatch;
import dev.pgleap.restore.session.Durability;
import dev.pgleap.restore.session.Errors;
import dev.pgleap.restore.session.Sessions;
import dev.pgleap.restore.session.Tables;
import dev.pgleap.toc.EntryKind;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out a restore into a database, from the first connection to the last flush. */
public final class DatabaseRestore {
  private final Container container;
  private final MessageListener messages;
  private final Stop stop;
  private final Sessions sessions;
  private @Nullable Durability durability;

  private DatabaseRestore(
      Container container, Connector connector, Stop stop, MessageListener messages) {
    this.container = container;
    this.messages = messages;
    this.stop = stop;
    sessions = new Sessions(connector, container.toc().encoding(), stop);
  }

  public static void restore(
      Container container, Connector connector, RestoreOptions options, MessageListener messages)
      throws IOException {
    try (Stop stop = new Stop(options)) {
      new DatabaseRestore(container, connector, stop, messages).restoreAndCleanUp(options);
    }
  }

  private void restoreAndCleanUp(RestoreOptions options) throws IOException {
    try (sessions) {
      restore(options);
    } catch (IOException | RuntimeException | Error e) {
      stop.because(e);
      if (durability != null) {
        durability.flushAfterFailure(messages);
      }
      stop.check();
    }
  }

  private void restore(RestoreOptions options) throws IOException {
    messages.report(Message.verbose("connecting to database for restore"));
    Session session = sessions.open();
    if (sessions.arePooled()) {
      messages.report(Message.verbose("connected through a pooler or proxy"));
    }
    Plan plan = Preparation.plan(container.toc(), options, session, messages);
    TableFamilies families = new TableFamilies(plan.toc());
    Tables tables = new Tables(families);
    Errors errors = new Errors(plan, stop, messages);
    CrashWatch crashes = new CrashWatch(plan, sessions, session);
    Resume resume = null;
    if (plan.has(RestoreFlag.RESUME)) {
      resume = new Resume(plan, container, families, sessions, session, messages);
      plan = resume.whatIsLeft(tables, errors);
      session = resume.openWorkingSession();
    }
    ArchiveData data = new ArchiveData(container, plan, Purpose.EXACT, messages);
    data.verifyIfIrreversible(stop);
    durability = new Durability(plan, sessions);
    try (Activity activity = new Activity(plan, container, plan.options().jobs())) {
      Journal journal = resume == null ? null : resume.journal();
      Run run =
          new Run(
              plan,
              data,
              families,
              tables,
              sessions,
              durability,
              journal,
              errors,
              stop,
              activity,
              messages);
      carryOut(run, new Job(run, 0, session), resume, crashes);
      activity.timings().forEach(line -> messages.report(Message.verbose(line)));
    } finally {
      errors.sumUpMissingRoles();
    }
    data.conclude(errors.count(), errors.first());
  }

  private void carryOut(Run run, Job leader, @Nullable Resume resume, CrashWatch crashes)
      throws IOException {
    Plan plan = run.plan();
    List<Step> steps = plan.steps();
    leader.start();
    boolean createsDatabase = steps.stream().anyMatch(DatabaseRestore::isDatabase);
    if (resume != null && !createsDatabase) {
      resume.begin(leader.link(), run.errors().count());
    }
    if (!plan.drops().isEmpty()) {
      run.activity().phase("drops", () -> leader.drop(plan.drops()));
    }
    if (resume != null && createsDatabase) {
      // The journal lives in the new database, so that comes first, after the roles made for it.
      Map<Boolean, List<Step>> first =
          steps.stream()
              .collect(partitioningBy(step -> isDatabase(step) || plan.isMadeUp(step.entry())));
      leader.runInOrder(requireNonNull(first.get(true)));
      steps = requireNonNull(first.get(false));
      resume.begin(leader.link(), run.errors().count());
    }
    if (plan.options().jobs() > 1) {
      new ParallelRestore(run, container, leader).restore(steps);
    } else {
      restoreSerially(run, leader, steps);
    }
    run.data().finish();
    leader.commit();
    crashes.check(leader.link().session());
    if (resume != null) {
      resume.journal().drop(leader.link());
    }
    run.durability().flush(leader.link().session());
  }

  private static void restoreSerially(Run run, Job job, List<Step> steps) throws IOException {
    String phase = "pre-data";
    int from = 0;
    for (int to = 0; to <= steps.size(); to++) {
      String next = to < steps.size() ? phaseOf(steps.get(to), phase) : "";
      if (!next.equals(phase) && to > from) {
        List<Step> stretch = steps.subList(from, to);
        run.activity().phase(phase, () -> job.runInOrder(stretch));
        from = to;
      }
      phase = next;
    }
  }

  private static String phaseOf(Step step, String previous) {
    Section section = step.entry().section();
    return switch (Pass.of(step.entry())) {
      case MAIN ->
          section == Section.NONE
              ? previous
              : section.name().toLowerCase(Locale.ROOT).replace('_', '-');
      case ACL -> "privileges";
      case POST_ACL -> "refreshes";
    };
  }

  private static boolean isDatabase(Step step) {
    return step.entry().kind() == EntryKind.DATABASE;
  }
}
