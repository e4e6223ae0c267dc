package dev.pgleap.restore.session;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Entry;
import dev.pgleap.api.Finding;
import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreReport;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.TocEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a restore's report from its messages, which it passes on, and from its commits. A table
 * counts as missing until it is known to have arrived. Safe to share between jobs.
 */
public final class ReportBuilder implements MessageListener {
  /** INSERT-style data can have an error in each row. */
  private static final int MAX_ERRORS_PER_ENTRY = 100;

  private final MessageListener next;
  private final long start = System.nanoTime();
  private final Map<Integer, RestoreReport.Table> tables = new LinkedHashMap<>();
  private final List<Finding> findings = new ArrayList<>();
  private final Map<Integer, Integer> errorsByEntry = new HashMap<>();

  /** The entries that lost rows although their load was committed. */
  private final Set<Integer> partial = new HashSet<>();

  private boolean otherDataLost;
  private boolean script;

  public ReportBuilder(MessageListener next) {
    this.next = next;
  }

  /** Takes the whole plan, with whatever an earlier run has done of it. */
  public synchronized void expect(Plan plan) {
    for (TocEntry data : plan.dataEntries()) {
      if (data.kind() == EntryKind.TABLE_DATA) {
        Entry entry = new EntryView(data, plan.toc().encoding());
        tables.put(data.dumpId(), new RestoreReport.Table(entry, false, 0L, null));
      }
    }
  }

  /** A script has all of its rows if it is written to its end. */
  public synchronized void expectScript(Plan plan) {
    expect(plan);
    script = true;
  }

  /** Takes it that all rows but those of these entries are in place, with no count of them. */
  public synchronized void allArrivedBut(List<TocEntry> left) {
    Set<Integer> done = new HashSet<>(tables.keySet());
    left.forEach(data -> done.remove(data.dumpId()));
    done.forEach(id -> arrive(id, true, null, null));
  }

  /** To be called when a table is loaded. The rows count once the connection has committed them. */
  public void loaded(
      JobConnection connection, TocEntry data, long rows, boolean whole, long startNanos) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    connection.afterCommit(() -> arrive(data.dumpId(), whole, rows, elapsed));
  }

  /** Notes how a merge into a table stands; it is complete once it has taken some time. */
  public synchronized void merged(Entry table, long rows, @Nullable Duration elapsed) {
    tables.put(table.id(), new RestoreReport.Table(table, elapsed != null, rows, elapsed));
  }

  @Override
  public void report(Message message) {
    if (message.level() == Message.Level.ERROR) {
      keep(Cause.OTHER.error(message.text(), message.hint()));
    } else if (message.level() == Message.Level.WARNING) {
      String code = Cause.OTHER.code();
      keep(
          new Finding(
              Finding.Kind.WARNING, code, message.text(), message.hint(), null, null, null));
    }
    next.report(message);
  }

  @Override
  public void found(Finding finding, Message message) {
    keep(finding);
    next.found(finding, message);
  }

  /** The failure is what the restore threw, if anything. */
  public synchronized RestoreReport build(@Nullable Throwable failure, boolean cancelled) {
    boolean stopped = failure != null && !(failure instanceof IncompleteRestoreException);
    List<Finding> all = new ArrayList<>(findings);
    if (failure != null && stopped) {
      all.addAll(explain(failure, cancelled));
    }
    if (script) {
      List.copyOf(tables.keySet()).forEach(id -> arrive(id, !stopped, null, null));
    }
    partial.forEach(
        id ->
            tables.computeIfPresent(
                id,
                (key, was) ->
                    new RestoreReport.Table(was.entry(), false, was.rows(), was.elapsed())));
    return new RestoreReport(
        failure == null ? 0 : 1,
        !stopped
            && !otherDataLost
            && tables.values().stream().allMatch(RestoreReport.Table::complete),
        Duration.ofNanos(System.nanoTime() - start),
        List.copyOf(tables.values()),
        List.copyOf(all));
  }

  private synchronized void arrive(
      int dumpId, boolean whole, @Nullable Long rows, @Nullable Duration elapsed) {
    tables.computeIfPresent(
        dumpId, (id, was) -> new RestoreReport.Table(was.entry(), whole, rows, elapsed));
  }

  private synchronized void keep(Finding finding) {
    Entry entry = finding.entry();
    if (finding.kind() != Finding.Kind.ERROR) {
      findings.add(finding);
      return;
    }
    otherDataLost |= is(finding, Cause.ARCHIVE_DAMAGED);
    if (entry == null) {
      findings.add(finding);
      return;
    }
    if (is(finding, Cause.ARCHIVE_DAMAGED) || is(finding, Cause.FAILED_IN_EARLIER_RUN)) {
      partial.add(entry.id());
    }
    // A large object that was there is only written over, and keeps any longer end.
    otherDataLost |= is(finding, Cause.ALREADY_EXISTS) && entry.type().startsWith("BLOB");
    int errors = errorsByEntry.merge(entry.id(), 1, Integer::sum);
    if (errors <= MAX_ERRORS_PER_ENTRY) {
      findings.add(finding);
    } else if (errors == MAX_ERRORS_PER_ENTRY + 1) {
      String text = "this entry has more errors than are listed";
      findings.add(
          new Finding(Finding.Kind.WARNING, finding.code(), text, null, entry, null, null));
    }
  }

  private static List<Finding> explain(Throwable failure, boolean cancelled) {
    if (cancelled) {
      return List.of(Cause.CANCELLED.error("terminated by user", Cause.CANCELLED.cure()));
    }
    Cause cause = Cause.OTHER;
    for (Throwable link = failure; link != null; link = link.getCause()) {
      if (link instanceof KnownFailure known) {
        return known.findings();
      } else if (link instanceof CorruptArchiveException) {
        cause = Cause.ARCHIVE_DAMAGED;
      } else if (link instanceof SqlError refusal) {
        cause = ErrorCauses.of(null, refusal);
      }
    }
    return List.of(
        cause.error(
            Objects.requireNonNullElse(failure.getMessage(), failure.toString()),
            failure instanceof PgleapException ours ? ours.hint().orElse(null) : null));
  }

  private static boolean is(Finding finding, Cause cause) {
    return finding.code().equals(cause.code());
  }
}
