package dev.pgleap.restore;

import dev.pgleap.api.Progress;
import dev.pgleap.api.ProgressListener;
import dev.pgleap.format.ReadSession;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Timer;
import java.util.TimerTask;
import org.jspecify.annotations.Nullable;

/** What each job is doing and how long things took: progress now, and timings at the end. */
public final class Activity implements AutoCloseable {
  private static final int REPORT_MILLIS = 200;
  private static final int SLOWEST_KEPT = 5;

  private final Plan plan;
  private final ReadSession session;
  private final long bytesBefore;
  private final @Nullable ProgressListener listener;
  private final @Nullable Timer timer;
  private final Object reporting = new Object();
  private final @Nullable Step[] current;
  private final List<Timing> slowest = new ArrayList<>();
  private final List<String> phases = new ArrayList<>();
  private int entriesDone;
  private OptionalLong bytesTotal = OptionalLong.empty();
  private boolean closed;

  private record Timing(Step step, long nanos) {}

  private record Snapshot(
      int entriesDone, int entriesTotal, long bytesDone, OptionalLong bytesTotal, List<String> jobs)
      implements Progress {}

  public Activity(Plan plan, ArchiveData data, @Nullable ProgressListener listener)
      throws IOException {
    this.plan = plan;
    session = data.session();
    bytesBefore = session.storedBytesRead();
    current = new Step[plan.settings().jobs()];
    this.listener = listener;
    timer = listener == null ? null : new Timer("pgleap progress", true);
    if (timer != null) {
      bytesTotal = data.totalWithoutScanning();
      TimerTask tick =
          new TimerTask() {
            @Override
            public void run() {
              report(false);
            }
          };
      timer.schedule(tick, REPORT_MILLIS, REPORT_MILLIS);
    }
  }

  /** Shows the job as busy with the step, and counts the step as done afterwards. */
  public void run(int job, Step step, Work work) throws IOException {
    long start = System.nanoTime();
    show(job, step, work);
    finished(new Timing(step, System.nanoTime() - start));
  }

  /** Shows the job as busy with a step, and counts nothing. */
  public void show(int job, Step step, Work work) throws IOException {
    setCurrent(job, step);
    try {
      work.run();
    } finally {
      setCurrent(job, null);
    }
  }

  public synchronized void countDone(int entries) {
    entriesDone += entries;
  }

  public synchronized void setBytesTotal(long bytes) {
    bytesTotal = OptionalLong.of(bytes);
  }

  public void phase(String name, Work work) throws IOException {
    long start = System.nanoTime();
    work.run();
    phases.add("time for " + name + ": " + seconds(System.nanoTime() - start));
  }

  /** The time of each phase, then the slowest entries. */
  public synchronized List<String> timings() {
    List<String> lines = new ArrayList<>(phases);
    for (Timing timing : slowest) {
      lines.add("slowest entries: " + seconds(timing.nanos()) + ", " + describe(timing.step()));
    }
    return lines;
  }

  @Override
  public void close() {
    if (timer != null) {
      timer.cancel();
      report(true);
    }
  }

  private synchronized void setCurrent(int job, @Nullable Step step) {
    current[job] = step;
  }

  private synchronized void finished(Timing timing) {
    entriesDone++;
    slowest.add(timing);
    slowest.sort(Comparator.comparingLong(Timing::nanos).reversed());
    slowest.subList(Math.min(SLOWEST_KEPT, slowest.size()), slowest.size()).clear();
  }

  /** The listener runs outside this object's lock, so that a slow one holds up no job. */
  private void report(boolean last) {
    synchronized (reporting) {
      if (listener != null && !closed) {
        listener.update(snapshot());
      }
      closed |= last;
    }
  }

  private synchronized Progress snapshot() {
    long bytes = session.storedBytesRead() - bytesBefore;
    boolean finished = entriesDone == plan.steps().size();
    return new Snapshot(
        entriesDone,
        plan.steps().size(),
        bytes,
        bytesTotal.isEmpty()
            ? bytesTotal
            : OptionalLong.of(finished ? bytes : Math.max(bytes, bytesTotal.getAsLong())),
        Arrays.stream(current).map(step -> step == null ? "" : describe(step)).toList());
  }

  private String describe(Step step) {
    return step.description() + ' ' + plan.toc().encoding().display(step.label());
  }

  private static String seconds(long nanos) {
    return String.format(Locale.ROOT, "%.2f s", nanos / 1e9);
  }
}
