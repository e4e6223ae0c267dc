package dev.pgleap.restore.merge;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Connector;
import dev.pgleap.db.SqlError;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.plan.step.MergePlan;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.restore.session.ReportBuilder;
import dev.pgleap.restore.session.Sessions;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out {@code --merge} in one transaction, which a dry run rolls back. */
public final class Merge {
  private final Container container;
  private final MergePlan plan;
  private final Toc toc;
  private final Observers observers;
  private final MessageListener messages;
  private final ReportBuilder report;
  private final boolean dry;
  private final long start = System.nanoTime();

  /** What a dry run has to say. */
  private final List<String> lines = new ArrayList<>();

  private Merge(
      Container container, MergePlan plan, Observers observers, ReportBuilder report, boolean dry) {
    this.container = container;
    this.plan = plan;
    toc = plan.allowed().toc();
    this.observers = observers;
    messages = observers.messages();
    this.report = report;
    this.dry = dry;
  }

  public static void run(
      Container container,
      Connector connector,
      MergePlan plan,
      Observers observers,
      ReportBuilder report)
      throws IOException {
    new Merge(container, plan, observers, report, false).connectAndRun(connector);
  }

  /** Says what would change, and returns whether the merge should work. */
  public static boolean dryRun(
      Container container, Connector connector, MergePlan plan, Observers observers, Appendable out)
      throws IOException {
    Merge merge =
        new Merge(container, plan, observers, new ReportBuilder(MessageListener.NONE), true);
    boolean works = true;
    try {
      merge.connectAndRun(connector);
      merge.lines.add("No problems found.");
    } catch (KnownFailure failure) {
      if (merge.lines.isEmpty()) {
        throw failure;
      }
      works = false;
      merge.lines.add("Would fail:");
      String.valueOf(failure.getMessage()).lines().forEach(line -> merge.lines.add("  " + line));
      failure.hint().ifPresent(hint -> merge.lines.add("    hint: " + hint));
    }
    for (String line : merge.lines) {
      // A key may hold line breaks and terminal escapes.
      out.append(line.replaceAll("\\p{Cc}", " ")).append('\n');
    }
    return works;
  }

  private void connectAndRun(Connector connector) throws IOException {
    try (Stop stop = new Stop(observers)) {
      try (Sessions sessions = new Sessions(connector, toc.encoding(), stop)) {
        run(new Transaction(new JobConnection(sessions, stop, sessions.open()), plan.allowed()));
      } catch (SqlError refusal) {
        stop.because(Refusals.of(refusal, "could not merge, so nothing was changed", null));
        stop.check();
      } catch (CorruptArchiveException damage) {
        throw new CorruptArchiveException(
            damage.file(),
            damage.offset(),
            damage.problem(),
            "nothing was changed; get a whole copy, or save what is left with extract --salvage");
      } catch (IOException | RuntimeException e) {
        stop.because(e);
        stop.check();
      }
    }
  }

  private void run(Transaction transaction) throws IOException {
    if (dry) {
      // Writers queue behind a lock that is waited for, which a mere trial must not cause for long.
      transaction.execute("SET LOCAL lock_timeout = '2s'");
      lines.add("Merge, in one transaction:");
    }
    LiveCatalog target = new LiveCatalog(transaction);
    List<MergedTable> candidates = MergedTables.of(plan, target);
    List<MergedTable> named = candidates.stream().filter(MergedTable::named).toList();
    named.forEach(table -> record(table, 0, null));
    List<TocEntry> data = candidates.stream().flatMap(table -> table.data().stream()).toList();
    try (ProgressMeter progress = new ProgressMeter(observers, 1, candidates.size())) {
      Staging staging;
      try (ReadSession archive = container.begin(data, ReadPurpose.DATABASE)) {
        archive.allowRereading();
        progress.follow(archive, data);
        staging = new Staging(plan, transaction, target, candidates, archive, progress, messages);
        staging.run();
        archive.finish();
      }
      progress.show(0, () -> "merging");
      Changes changes = new Changes(transaction, target, staging, plan.overwrites(), messages);
      if (dry) {
        preview(staging.tables(), changes);
        return;
      }
      changes.write();
      Sequences.advance(transaction, plan.allowed(), staging.tables(), messages);
      commit(transaction);
      progress.countDone(candidates.size() - staging.tablesRead());
      Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
      named.forEach(table -> record(table, 0, elapsed));
      conclude(staging.tables(), changes, elapsed);
    }
  }

  private static void commit(Transaction transaction) throws IOException {
    transaction.session(); // The last moment to be cancelled.
    try {
      transaction.connection().commit();
    } catch (SqlError refusal) {
      throw refusal;
    } catch (IOException lost) {
      throw new PgleapException(
          "it is not known whether the merge was committed: " + lost.getMessage(),
          "run it again, which changes nothing if it was",
          lost);
    }
  }

  private void preview(List<StagedTable> tables, Changes changes) throws IOException {
    boolean drawsOnSequence = false;
    for (StagedTable table : tables) {
      if (isWorthTelling(table, changes)) {
        lines.add("  " + counts(table, changes, "to insert", "to update", "to link again"));
      }
      if (table.inserts() > 0) {
        lines.add("    insert " + table.sampleKeys(false));
        drawsOnSequence |= table.columns().newer().stream().anyMatch(it -> it.sequence() != null);
      }
      if (table.updates() > 0) {
        lines.add("    update " + table.sampleKeys(true));
      }
    }
    lines.add(silence(changes, "would not fire"));
    if (drawsOnSequence) {
      lines.add("Not checked:");
      lines.add("  keys and checks, since a trial would draw on the sequence of a newer column");
    } else {
      changes.write();
    }
  }

  private void conclude(List<StagedTable> tables, Changes changes, Duration elapsed) {
    for (StagedTable table : tables) {
      if (isWorthTelling(table, changes)) {
        record(table.table(), changes.of(table).total(), elapsed);
        messages.report(
            Message.note(counts(table, changes, "inserted", "updated", "linked again")));
      }
    }
    messages.report(Message.note(silence(changes, "did not fire")));
  }

  private static boolean isWorthTelling(StagedTable table, Changes changes) {
    return table.table().named() || changes.of(table).total() > 0;
  }

  private static String counts(
      StagedTable table, Changes changes, String inserted, String updated, String relinked) {
    Changes.Counts counts = changes.of(table);
    return "%s: %s %s, %s %s"
            .formatted(table.name(), counts.inserted, inserted, counts.updated, updated)
        + (counts.relinked > 0 ? ", " + counts.relinked + ' ' + relinked : "");
  }

  private static String silence(Changes changes, String verb) {
    List<String> silenced = changes.silenced();
    return "triggers and rules "
        + verb
        + (silenced.isEmpty() ? "" : ": " + String.join(", ", silenced));
  }

  private void record(MergedTable table, long rows, @Nullable Duration elapsed) {
    report.merged(new EntryView(table.entry(), toc.encoding()), rows, elapsed);
  }
}
