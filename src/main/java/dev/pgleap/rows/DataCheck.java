package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.ReadSession;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.progress.Work;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decodes and checks the data of many entries, on all processors. */
public final class DataCheck {
  private static final int MAX_THREADS = 16;

  private DataCheck() {}

  /** A second reader of a pipe would only push the first one's data into a temporary file. */
  public static int threads(boolean forwardOnly) {
    return forwardOnly ? 1 : Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
  }

  /** What is wrong with the entries that a session was begun for, or with the wrapping. */
  public static List<FoundDamage> damageIn(ReadSession session, List<TocEntry> entries, Stop stop)
      throws IOException {
    ProgressMeter unseen = new ProgressMeter(Observers.NONE, MAX_THREADS, entries.size());
    List<FoundDamage> damage = damage(run(session, entries, stop, unseen));
    try {
      session.checkWrapping();
    } catch (CorruptArchiveException e) {
      damage.add(FoundDamage.outsideData(e));
    }
    return damage;
  }

  /** Checks entries that the session was begun for, and gives the results in stored order. */
  public static List<EntryCheck> run(
      ReadSession session, List<TocEntry> entries, Stop stop, ProgressMeter progress)
      throws IOException {
    List<EntryCheck> checks =
        entries.stream()
            .sorted(Comparator.comparingInt(entry -> session.toc().indexOf(entry.dumpId())))
            .map(entry -> new EntryCheck(session, entry, stop))
            .toList();
    progress.follow(session, entries);
    AtomicInteger taken = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    while (threads.size() < threads(session.forwardOnly())) {
      int job = threads.size();
      Work checkInTurn =
          () -> {
            for (int next; (next = taken.getAndIncrement()) < checks.size(); ) {
              progress.show(job, session.toc(), checks.get(next).entry());
              checks.get(next).run();
              progress.countDone(1);
            }
            progress.showIdle(job);
          };
      threads.add(stop.spawn("check " + job, checkInTurn));
    }
    stop.joinUnlessStopped(threads);
    return checks;
  }

  /** The damage that the checks found, as a list that the caller may add to. */
  public static List<FoundDamage> damage(List<EntryCheck> checks) {
    return checks.stream()
        .flatMap(check -> Stream.ofNullable(check.damage()))
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
