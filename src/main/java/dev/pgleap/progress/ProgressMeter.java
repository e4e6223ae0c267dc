package dev.pgleap.progress;

import dev.pgleap.api.Progress;
import dev.pgleap.api.ProgressListener;
import dev.pgleap.format.ReadSession;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells a listener how far an operation has come: on a timer, and when closed. Thread-safe. */
public class ProgressMeter implements AutoCloseable {
  private static final int REPORT_MILLIS = 200;

  private final @Nullable ProgressListener listener;
  private final int entriesTotal;
  private final List<Supplier<String>> jobs;
  private final Object reporting = new Object();
  private @Nullable Timer timer;
  private LongSupplier bytesDone = () -> 0;
  private OptionalLong bytesTotal = OptionalLong.empty();
  private int entriesDone;
  private boolean closed;

  private record Snapshot(
      int entriesDone, int entriesTotal, long bytesDone, OptionalLong bytesTotal, List<String> jobs)
      implements Progress {}

  public ProgressMeter(Observers observers, int jobs, int entriesTotal) {
    listener = observers.progress();
    this.entriesTotal = entriesTotal;
    this.jobs = new ArrayList<>(Collections.nCopies(jobs, () -> ""));
  }

  /** As {@link #follow(LongSupplier, OptionalLong)}, for a session that reads these entries. */
  public final void follow(ReadSession session, List<TocEntry> entries) throws IOException {
    if (listener != null) {
      long before = session.storedBytesRead();
      follow(() -> session.storedBytesRead() - before, session.sizeWithoutScanning(entries));
    }
  }

  /** Adds a session that will be read at the same time as those that are followed already. */
  public final synchronized void followToo(ReadSession session, List<TocEntry> entries)
      throws IOException {
    LongSupplier others = bytesDone;
    OptionalLong othersTotal = timer == null ? OptionalLong.of(0) : bytesTotal;
    bytesDone = () -> 0;
    follow(session, entries);
    LongSupplier own = bytesDone;
    bytesDone = () -> others.getAsLong() + own.getAsLong();
    bytesTotal =
        bytesTotal.isPresent() && othersTotal.isPresent()
            ? OptionalLong.of(bytesTotal.getAsLong() + othersTotal.getAsLong())
            : OptionalLong.empty();
  }

  /** Starts reporting, or goes on with a further stretch of work, whose bytes add to the count. */
  public final synchronized void follow(LongSupplier bytes, OptionalLong expected) {
    long before = bytesDone.getAsLong();
    bytesDone = () -> before + bytes.getAsLong();
    bytesTotal = expected.isPresent() ? OptionalLong.of(before + expected.getAsLong()) : expected;
    if (listener != null && timer == null) {
      TimerTask tick =
          new TimerTask() {
            @Override
            public void run() {
              report(false);
            }
          };
      timer = new Timer("pgleap progress", true);
      timer.schedule(tick, REPORT_MILLIS, REPORT_MILLIS);
    }
  }

  /** The description is made only if it comes to be reported. */
  public final synchronized void show(int job, Supplier<String> description) {
    jobs.set(job, description);
  }

  public final void show(int job, Toc toc, TocEntry entry) {
    show(job, () -> entry.description() + ' ' + toc.displayName(entry));
  }

  public final void showIdle(int job) {
    show(job, () -> "");
  }

  public final synchronized void countDone(int entries) {
    entriesDone += entries;
  }

  public final synchronized void setBytesTotal(long bytes) {
    bytesTotal = OptionalLong.of(bytes);
  }

  @Override
  public final void close() {
    synchronized (this) {
      if (timer != null) {
        timer.cancel();
      }
      Collections.fill(jobs, () -> "");
    }
    report(true);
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
    long bytes = bytesDone.getAsLong();
    boolean finished = entriesDone == entriesTotal;
    return new Snapshot(
        entriesDone,
        entriesTotal,
        bytes,
        bytesTotal.isEmpty()
            ? bytesTotal
            : OptionalLong.of(finished ? bytes : Math.max(bytes, bytesTotal.getAsLong())),
        jobs.stream().map(Supplier::get).toList());
  }
}
