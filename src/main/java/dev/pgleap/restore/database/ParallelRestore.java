package dev.pgleap.restore.database;

import dev.pgleap.api.Section;
import dev.pgleap.format.Container;
import dev.pgleap.plan.Pass;
import dev.pgleap.plan.Step;
import dev.pgleap.restore.Activity;
import dev.pgleap.restore.DataSizes;
import dev.pgleap.restore.Stop;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Takes a plan's steps through the phases of a restore on several connections. */
final class ParallelRestore {
  /** How long stopped jobs get to notice; one that waits on a silent pipe never does. */
  private static final int WIND_DOWN_MILLIS = 5000;

  private final Run run;
  private final Container container;
  private final Job leader;
  private final List<Job> jobs = new ArrayList<>();
  private volatile boolean ended;

  ParallelRestore(Run run, Container container, Job leader) {
    this.run = run;
    this.container = container;
    this.leader = leader;
    jobs.add(leader);
  }

  void restore(List<Step> steps) throws IOException {
    List<Step> first = new ArrayList<>();
    List<Step> main = new ArrayList<>();
    for (Step step : inPass(steps, Pass.MAIN)) {
      Section section = step.entry().section();
      // The archive does not record all that definitions need of each other, only their order.
      boolean serial = section == Section.PRE_DATA || (section == Section.NONE && main.isEmpty());
      (serial ? first : main).add(step);
    }
    Scheduler scheduler = new Scheduler(run, main, container);
    if (!container.forwardOnly()) {
      run.stop().spawn("scout", () -> measure(scheduler));
    }
    Activity activity = run.activity();
    try {
      activity.phase("pre-data", () -> leader.runInOrder(first));
      leader.commit();
      activity.phase("data and post-data", () -> share(scheduler, main));
      // Grants on one object update one catalog row, so they cannot run side by side.
      activity.phase("privileges", () -> leader.runInOrder(inPass(steps, Pass.ACL)));
      List<Step> last = inPass(steps, Pass.POST_ACL);
      activity.phase("refreshes", () -> share(new Scheduler(run, last, container), last));
    } finally {
      ended = true;
    }
  }

  /** Runs ahead of the loads, so that the largest can go first. */
  private void measure(Scheduler scheduler) throws IOException {
    long total = 0;
    for (TocEntry entry : run.plan().dataEntries()) {
      long size = ended ? DataSizes.UNKNOWN : DataSizes.of(entry, container);
      if (size == DataSizes.UNKNOWN) {
        return;
      }
      scheduler.measured(entry, size);
      total += size;
    }
    run.activity().setBytesTotal(total);
  }

  private void share(Scheduler scheduler, List<Step> steps) throws IOException {
    int wanted = run.plan().options().jobs();
    if (steps.stream().noneMatch(Step::readsData)) {
      wanted = Math.min(wanted, steps.size());
    }
    while (jobs.size() < wanted) {
      Job job = new Job(run, jobs.size(), run.sessions().open());
      jobs.add(job);
      job.start();
    }
    List<Thread> threads = new ArrayList<>();
    for (Job job : jobs) {
      threads.add(run.stop().spawn("job " + threads.size(), () -> scheduler.work(job)));
    }
    awaitAll(threads);
    run.stop().check();
    leader.runInOrder(scheduler.leftOver());
  }

  private void awaitAll(List<Thread> threads) {
    int windDown = WIND_DOWN_MILLIS;
    for (Thread thread : threads) {
      while (thread.isAlive() && windDown > 0) {
        run.stop().join(thread);
        windDown -= run.stop().isRequested() ? Stop.POLL_MILLIS : 0;
      }
    }
  }

  private static List<Step> inPass(List<Step> steps, Pass pass) {
    return steps.stream().filter(step -> Pass.of(step.entry()) == pass).toList();
  }
}
