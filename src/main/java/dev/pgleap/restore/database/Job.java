package dev.pgleap.restore.database;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.restore.DefinitionWriter;
import dev.pgleap.restore.EntryWriter;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One connection of a restore: runs the drops, steps and batches that it is handed. */
final class Job {
  private final RestoreContext context;
  private final int number;
  private final JobConnection connection;
  private final TableLoader loader;
  private final DatabaseSink sink;
  private final EntryWriter writer;
  private boolean inParallel;

  /** The first job, number 0, alone follows {@code --transaction-size}. */
  Job(RestoreContext context, int number, Session session) {
    this.context = context;
    this.number = number;
    connection = new JobConnection(context.sessions(), context.stop(), session);
    loader = new TableLoader(context, connection);
    sink = new DatabaseSink(context, connection, loader);
    int transactionSize = number == 0 ? context.plan().settings().transactions().size() : 0;
    writer = new EntryWriter(context.plan(), sink, context.messages(), transactionSize);
  }

  JobConnection connection() {
    return connection;
  }

  void start() throws IOException {
    context.prepare(connection.session());
    writer.start();
  }

  /** Commits the transaction that the user asked for, if one is open. */
  void commit() throws IOException {
    writer.finish();
  }

  /** Joins other jobs, or with {@link OtherJobs#NONE} goes on alone. */
  void workWith(OtherJobs otherJobs) {
    inParallel |= !otherJobs.equals(OtherJobs.NONE);
    loader.workWith(otherJobs);
  }

  void drop(List<Step> drops) throws IOException {
    for (Step drop : drops) {
      runJournaled(drop);
    }
    writer.sessionState().forgetSchema();
  }

  /** Runs steps in the order given, in batches where neighbours allow it. */
  void runInOrder(List<? extends Step> steps) throws IOException {
    List<Step.OfEntry> batch = new ArrayList<>();
    int weight = 0;
    long loadsLeft = steps.stream().filter(Step.Load.class::isInstance).count();
    for (Step step : steps) {
      // What the batch creates decides whether later work on those tables is small.
      if (!batch.isEmpty()
          && !(step instanceof Step.OfEntry next
              && Batch.admits(next, context)
              && weight + Batch.weight(next) <= Batch.MAX_WEIGHT)) {
        runTogether(batch);
        batch.clear();
        weight = 0;
      }
      if (step instanceof Step.OfEntry next && Batch.admits(next, context)) {
        batch.add(next);
        weight += Batch.weight(next);
      } else {
        runAlone(step);
      }
      if (step instanceof Step.Load && --loadsLeft == 0) {
        runPostponedLoads();
      }
    }
    if (!batch.isEmpty()) {
      runTogether(batch);
    }
  }

  /** Runs one step of any kind, or several that {@link Batch#admits}. */
  void runTogether(List<Step.OfEntry> steps) throws IOException {
    boolean worthBatching = steps.size() > 1 || EntrySql.isLargeObjectGroup(steps.get(0).entry());
    if (worthBatching
        && !connection.inTransaction()
        && steps.stream().noneMatch(sink::leavesOut)
        && tryAsBatch(steps)) {
      return;
    }
    for (Step step : steps) {
      runAlone(step);
    }
  }

  /** Runs steps in one transaction, which any error undoes. */
  void runAllOrNone(List<Step> steps) throws IOException {
    if (context.plan().settings().transactions().size() > 0) {
      writer.finish();
    }
    int errorsBefore = context.errors().count();
    connection.atomically(
        () -> {
          for (Step step : steps) {
            runAlone(step);
            if (context.errors().count() > errorsBefore) {
              throw new PgleapException(
                  "could not load the tables whose foreign keys form a cycle",
                  "their rows and keys are as they were; mend the error above, and restore again");
            }
          }
        });
  }

  void help(SplitCopy split) throws IOException {
    writer.sessionState().toOwnerAndSchemaOf(split.data());
    context.activity().show(number, new Step.Load(split.data()), () -> split.help(connection));
  }

  /** Runs SQL on a step's behalf, as one transaction, and returns whether the server took it. */
  boolean attempt(Step.OfEntry step, String sql) throws IOException {
    sink.enter(step);
    if (sink.leavesOut(step)) {
      return false;
    }
    writer.sessionState().toOwnerAndSchemaOf(step.entry());
    Journal journal = context.journal();
    String prefix = journal == null ? "" : journal.locks().transactionPrefix();
    try {
      context.activity().time(number, step, () -> connection.execute(prefix + sql));
      return true;
    } catch (SqlError refusal) {
      context.stop().check();
      return false;
    }
  }

  private boolean tryAsBatch(List<Step.OfEntry> steps) throws IOException {
    Batch batch = new Batch(sink.serverVersion());
    DefinitionWriter definitions =
        new DefinitionWriter(context.plan(), batch, batch, DefinitionWriter.Counter.NONE);
    definitions.sessionState().copyFrom(writer.sessionState());
    Journal journal = context.journal();
    if (journal != null) {
      batch.statement(journal.locks().transactionPrefix());
    }
    for (Step step : steps) {
      definitions.write(step);
    }
    if (journal != null) {
      batch.statement(journal.record(steps, 0));
    }
    try {
      context.activity().show(number, steps.get(0), () -> connection.execute(batch.sql()));
    } catch (SqlError somewhere) {
      return false; // The rollback undid the batch's switches too, so ours still hold.
    }
    writer.sessionState().copyFrom(definitions.sessionState());
    batch.messages().forEach(context.messages()::report);
    steps.forEach(step -> context.tables().defined(step.entry(), true, true));
    context.activity().countDone(steps.size());
    return true;
  }

  private void runAlone(Step step) throws IOException {
    context
        .activity()
        .run(
            number,
            step,
            () -> {
              if (step instanceof Step.Load load && isSkipped(load.entry())) {
                return;
              }
              if (FilledTables.keepOut(context, connection, step)
                  || (step instanceof Step.Load load && context.postponed().waitsUntried(load))) {
                return;
              }
              runJournaled(step);
              if (step instanceof Step.Define define) {
                context
                    .tables()
                    .defined(define.entry(), !sink.definitionFailed(), sink.errorsInEntry() == 0);
              }
              context.errors().add(countedErrors() - sink.errorsInEntry());
            });
    if (step instanceof Step.Load load && context.postponed().endTurn(load)) {
      context.activity().countDone(-1);
      String table = context.plan().toc().displayName(load.entry());
      context
          .messages()
          .report(Message.verbose("table " + table + " waits for the other tables' rows"));
    }
  }

  private void runPostponedLoads() throws IOException {
    List<Step.Load> round = context.postponed().nextRound();
    while (!round.isEmpty()) {
      for (Step.Load load : round) {
        runAlone(load);
      }
      round = context.postponed().nextRound();
    }
  }

  private boolean isSkipped(TocEntry data) {
    boolean skipped =
        context.plan().settings().loading().skipsFailedTables()
            && context.tables().failedTableOf(data);
    if (skipped) {
      String table = context.plan().toc().encoding().display(data.tag());
      Cause.FOLLOWS_EARLIER_ERROR.tell(
          context.messages(),
          Finding.Kind.SKIPPED,
          context.plan().toc(),
          data,
          Message.verbose(
              "table \"" + table + "\" could not be created, will not restore its data"));
    }
    return skipped;
  }

  /**
   * pg_restore counts, once its jobs have started, a failed entry on top of its failed statements.
   */
  private int countedErrors() {
    int errors = sink.errorsInEntry();
    return inParallel && errors > 0 ? errors + 1 : errors;
  }

  /** Added steps stay out of the journal: the next run's plan sees what they did. */
  private void runJournaled(Step step) throws IOException {
    sink.enter(step);
    if (sink.leavesOut(step)) {
      return;
    }
    Journal journal = context.journal();
    if (journal == null || !journal.exists() || !(step instanceof Step.OfEntry recorded)) {
      writer.write(step);
    } else if (Journal.fitsTransaction(recorded)) {
      connection.atomically(
          () -> {
            // Constraints are checked as if each statement committed.
            connection.execute(
                journal.locks().transactionPrefix() + "SET CONSTRAINTS ALL IMMEDIATE");
            writer.write(step);
            if (!context.postponed().isWaiting(step) && !sink.leavesOut(step)) {
              journal.write(connection, recorded, countedErrors());
            }
          });
    } else {
      writer.write(step);
      journal.write(connection, recorded, countedErrors());
    }
  }
}
