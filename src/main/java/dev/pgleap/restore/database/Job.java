package dev.pgleap.restore.database;

import dev.pgleap.api.Message;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.EntrySql;
import dev.pgleap.plan.Step;
import dev.pgleap.restore.DefinitionWriter;
import dev.pgleap.restore.EntryWriter;
import dev.pgleap.restore.Work;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.restore.session.Link;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.List;

/** One connection of a restore: runs the drops, steps and batches that it is handed. */
final class Job {
  private final Run run;
  private final int number;
  private final Link link;
  private final TableLoader loader;
  private final DatabaseSink sink;
  private final EntryWriter writer;
  private boolean inParallel;

  /** The first job, number 0, alone follows {@code --transaction-size}. */
  Job(Run run, int number, Session session) {
    this.run = run;
    this.number = number;
    link = new Link(run.sessions(), run.stop(), session);
    loader = new TableLoader(run, link);
    sink = new DatabaseSink(run, link, loader);
    int transactionSize = number == 0 ? run.plan().options().transactionSize() : 0;
    writer = new EntryWriter(run.plan(), sink, run.messages(), transactionSize);
  }

  Link link() {
    return link;
  }

  void start() throws IOException {
    run.prepare(link.session());
    writer.start();
  }

  /** Commits the transaction that the user asked for, if one is open. */
  void commit() throws IOException {
    writer.finish();
  }

  /** Joins other jobs, or with {@link Crew#NONE} goes on alone. */
  void workWith(Crew crew) {
    inParallel |= !crew.equals(Crew.NONE);
    loader.workWith(crew);
  }

  void drop(List<TocEntry> entries) throws IOException {
    for (TocEntry entry : entries) {
      sink.enter(entry);
      journaled(entry, Journal.Action.DROP, () -> writer.drop(entry));
    }
    writer.switches().forgetSchema();
  }

  /** Runs steps in the order given, in batches where neighbours allow it. */
  void runInOrder(List<Step> steps) throws IOException {
    for (int from = 0; from < steps.size(); ) {
      int to = from;
      for (int weight = 0;
          to < steps.size()
              && Batch.admits(steps.get(to), run.tables())
              && (weight += Batch.weight(steps.get(to))) <= Batch.MAX_WEIGHT; ) {
        to++;
      }
      to = Math.max(to, from + 1);
      runTogether(steps.subList(from, to));
      from = to;
    }
  }

  /** Runs one step of any kind, or several that {@link Batch#admits}. */
  void runTogether(List<Step> steps) throws IOException {
    boolean worthBatching = steps.size() > 1 || EntrySql.isLargeObjectGroup(steps.get(0).entry());
    if (worthBatching && !link.inTransaction() && tryAsBatch(steps)) {
      return;
    }
    for (Step step : steps) {
      run.activity().run(number, step, () -> runAlone(step));
    }
  }

  void help(SplitCopy split) throws IOException {
    writer.switches().toOwnerAndSchemaOf(split.data());
    run.activity().show(number, split.data(), () -> split.help(link));
  }

  private boolean tryAsBatch(List<Step> steps) throws IOException {
    Batch batch = new Batch(sink.serverVersion());
    DefinitionWriter definitions =
        new DefinitionWriter(run.plan(), batch, batch, DefinitionWriter.Counter.NONE);
    definitions.switches().copyFrom(writer.switches());
    Journal journal = run.journal();
    if (journal != null) {
      batch.statement(journal.locks().transactionPrefix());
    }
    for (Step step : steps) {
      definitions.write(step);
    }
    if (journal != null) {
      batch.statement(
          journal.record(steps.stream().map(Step::entry).toList(), Journal.Action.RESTORE, 0));
    }
    try {
      run.activity().show(number, steps.get(0).entry(), () -> link.execute(batch.sql()));
    } catch (SqlError somewhere) {
      return false; // The rollback undid the batch's switches too, so ours still hold.
    }
    writer.switches().copyFrom(definitions.switches());
    batch.messages().forEach(run.messages()::report);
    steps.forEach(step -> run.tables().defined(step.entry(), true, true));
    run.activity().countDone(steps.size());
    return true;
  }

  private void runAlone(Step step) throws IOException {
    TocEntry entry = step.entry();
    sink.enter(entry);
    if (entry.kind() == EntryKind.TABLE_DATA
        && run.plan().has(RestoreFlag.NO_DATA_FOR_FAILED_TABLES)
        && run.tables().failedTableOf(entry)) {
      String table = run.plan().toc().encoding().display(entry.tag());
      run.messages()
          .report(
              Message.verbose(
                  "table \"" + table + "\" could not be created, will not restore its data"));
      return;
    }
    journaled(entry, Journal.Action.RESTORE, () -> writer.restore(step));
    run.tables().defined(entry, !sink.definitionFailed(), sink.errorsInEntry() == 0);
    run.errors().add(countedErrors() - sink.errorsInEntry());
  }

  /**
   * pg_restore counts, once its jobs have started, a failed entry on top of its failed statements.
   */
  private int countedErrors() {
    int errors = sink.errorsInEntry();
    return inParallel && errors > 0 ? errors + 1 : errors;
  }

  private void journaled(TocEntry entry, Journal.Action action, Work work) throws IOException {
    Journal journal = run.journal();
    if (journal == null || !journal.exists()) {
      work.run();
    } else if (Journal.fitsTransaction(entry, action)) {
      link.atomically(
          () -> {
            // Constraints are checked as if each statement committed.
            link.execute(journal.locks().transactionPrefix() + "SET CONSTRAINTS ALL IMMEDIATE");
            work.run();
            journal.write(link, entry, action, countedErrors());
          });
    } else {
      work.run();
      journal.write(link, entry, action, countedErrors());
    }
  }
}
