package dev.pgleap.restore;

import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A restore's progress by steps, and how long they took. */
public final class Activity extends ProgressMeter {
  private static final int SLOWEST_KEPT = 5;

  private final Plan plan;
  private final List<Timing> slowest = new ArrayList<>();
  private final List<String> phases = new ArrayList<>();

  private record Timing(Step step, long nanos) {}

  public Activity(Plan plan, ArchiveData data, Observers observers) throws IOException {
    super(observers, plan.settings().jobs(), plan.steps().size());
    this.plan = plan;
    follow(data.session(), plan.dataEntries());
  }

  /** Shows the job as busy with the step, and counts the step as done afterwards. */
  public void run(int job, Step step, Work work) throws IOException {
    time(job, step, work);
    countDone(1);
  }

  /** Shows the job as busy with a step or a part of one, and notes how long that took. */
  public void time(int job, Step step, Work work) throws IOException {
    long start = System.nanoTime();
    show(job, step, work);
    finished(new Timing(step, System.nanoTime() - start));
  }

  /** Shows the job as busy with a step, and counts nothing. */
  public void show(int job, Step step, Work work) throws IOException {
    show(job, () -> describe(step));
    try {
      work.run();
    } finally {
      showIdle(job);
    }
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

  private synchronized void finished(Timing timing) {
    slowest.add(timing);
    slowest.sort(Comparator.comparingLong(Timing::nanos).reversed());
    slowest.subList(Math.min(SLOWEST_KEPT, slowest.size()), slowest.size()).clear();
  }

  private String describe(Step step) {
    return step.description() + ' ' + plan.toc().encoding().display(step.label());
  }

  private static String seconds(long nanos) {
    return String.format(Locale.ROOT, "%.2f s", nanos / 1e9);
  }
}
