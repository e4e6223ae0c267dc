package dev.pgleap.restore.database;

import dev.pgleap.api.Section;
import dev.pgleap.plan.step.Pass;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Stop;
import dev.pgleap.restore.Activity;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Takes a plan's steps through the phases of a restore on several connections. */
final class ParallelRestore {
  /** How long stopped jobs get to notice; one that waits on a silent pipe never does. */
  private static final int WIND_DOWN_MILLIS = 5000;

  private final RestoreContext context;
  private final Job leader;
  private final List<Job> jobs = new ArrayList<>();

  ParallelRestore(RestoreContext context, Job leader) {
    this.context = context;
    this.leader = leader;
    jobs.add(leader);
  }

  void restore(List<Step> steps) throws IOException {
    List<List<Step>> stretches = Step.stretches(context.plan().toc(), steps);
    for (List<Step> stretch : stretches) {
      if (stretch.size() == 1 && stretches.size() > 1) {
        leader.runInOrder(stretch);
      } else {
        restoreStretch(stretch);
      }
    }
  }

  private void restoreStretch(List<Step> steps) throws IOException {
    List<Step> first = new ArrayList<>();
    List<Step.OfEntry> main = new ArrayList<>();
    List<Step> afterwards = new ArrayList<>();
    List<Step.OfEntry> last = new ArrayList<>();
    Queue<Step> analyses = new ConcurrentLinkedQueue<>();
    for (Step step : steps) {
      if (step.pass() == Pass.ANALYZE) {
        analyses.add(step);
      } else if (!(step instanceof Step.OfEntry archived) || step.pass() == Pass.ACL) {
        (step.pass() == Pass.MAIN && main.isEmpty() ? first : afterwards).add(step);
      } else if (step.pass() == Pass.POST_ACL) {
        last.add(archived);
      } else {
        Section section = archived.entry().section();
        // The archive does not record all that definitions need of each other, only their order.
        if (section == Section.PRE_DATA || (section == Section.NONE && main.isEmpty())) {
          first.add(step);
        } else {
          main.add(archived);
        }
      }
    }
    KeyValidation keys = new KeyValidation(context, leader.connection().session().serverVersion());
    Scheduler scheduler = new Scheduler(context, main, keys);
    AtomicBoolean ended = new AtomicBoolean();
    if (!context.data().session().forwardOnly()) {
      context.stop().spawn("sizes", () -> measure(scheduler, ended));
    }
    Activity activity = context.activity();
    try {
      activity.phase("pre-data", () -> leader.runInOrder(first));
      leader.commit();
      activity.phase("data and post-data", () -> share(scheduler, main));
      // Grants on one object update one catalog row, so they cannot run side by side.
      activity.phase("privileges", () -> leader.runInOrder(afterwards));
      activity.phase("refreshes", () -> share(new Scheduler(context, last, keys), last));
      if (!analyses.isEmpty()) {
        activity.phase("analyze", () -> onJobs(analyses.size(), job -> drain(analyses, job)));
      }
    } finally {
      ended.set(true);
      keys.warnOfPending();
    }
  }

  /** Runs ahead of the loads, so that the largest can go first. */
  private void measure(Scheduler scheduler, AtomicBoolean ended) throws IOException {
    long total = 0;
    for (TocEntry entry : context.plan().dataEntries()) {
      long size = ended.get() ? -1 : context.data().session().sizeIfSound(entry);
      if (size < 0) {
        return;
      }
      scheduler.measured(entry, size);
      total += size;
    }
    context.activity().setBytesTotal(total);
  }

  private void share(Scheduler scheduler, List<Step.OfEntry> steps) throws IOException {
    boolean loads = steps.stream().anyMatch(Step.Load.class::isInstance);
    onJobs(loads ? Integer.MAX_VALUE : steps.size(), scheduler::work);
    leader.runInOrder(scheduler.leftOver());
  }

  private void drain(Queue<Step> steps, Job job) throws IOException {
    for (Step step; (step = steps.poll()) != null; ) {
      context.stop().check();
      job.runInOrder(List.of(step));
    }
  }

  /** Runs the task on every job at once, starting more jobs if that many can be of use. */
  private void onJobs(int useful, Scheduler.Task task) throws IOException {
    int wanted = Math.min(context.plan().settings().jobs(), useful);
    while (jobs.size() < wanted) {
      Job job = new Job(context, jobs.size(), context.sessions().open());
      jobs.add(job);
      job.start();
    }
    List<Thread> threads = new ArrayList<>();
    for (Job job : jobs) {
      threads.add(context.stop().spawn("job " + threads.size(), () -> task.runOn(job)));
    }
    awaitAll(threads);
    context.stop().check();
  }

  private void awaitAll(List<Thread> threads) {
    int windDown = WIND_DOWN_MILLIS;
    for (Thread thread : threads) {
      while (thread.isAlive() && windDown > 0) {
        context.stop().join(thread);
        windDown -= context.stop().isRequested() ? Stop.POLL_MILLIS : 0;
      }
    }
  }
}
