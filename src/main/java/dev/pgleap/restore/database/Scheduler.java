package dev.pgleap.restore.database;

import dev.pgleap.format.Container;
import dev.pgleap.plan.schedule.LoadCosts;
import dev.pgleap.plan.schedule.ReadyQueue;
import dev.pgleap.plan.schedule.Stage;
import dev.pgleap.plan.schedule.TableLocks;
import dev.pgleap.plan.schedule.TableLocks.Lock;
import dev.pgleap.plan.schedule.WorkGraph;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hands steps to jobs as their dependencies finish. A job takes, by preference: the largest data,
 * the work on the largest table, a batch of small steps, a piece of a table that is being loaded.
 * From forward-only input data comes last and in stored order, since getting ahead means spooling.
 */
final class Scheduler implements OtherJobs {
  private static final Comparator<Ready> LARGEST_FIRST =
      Comparator.comparingLong(Ready::size).reversed().thenComparingInt(Ready::position);

  /** The server has one lock table for all jobs. */
  private static final int WEIGHT_OF_ALL_BATCHES = 4 * Batch.MAX_WEIGHT;

  private final RestoreContext context;
  private final Container container;
  private final boolean forwardOnly;
  private final WorkGraph graph;
  private final TableLocks locks;
  private final KeyValidation keys;
  private final ReadyQueue<Ready, Lock> loads;
  private final ReadyQueue<Ready, Lock> builds;
  private final ReadyQueue<Ready, Lock> small;
  private final Map<Integer, Ready> readyLoads = new HashMap<>();
  private final Map<Integer, Long> storedSizes = new HashMap<>();
  private final Set<Integer> scannedTables = new HashSet<>();
  private final List<SplitCopy> splits = new ArrayList<>();
  private long bytesNotLoaded;
  private int running;
  private int readySoFar;

  /** The load that forward-only input must stay at until its job calls {@link #settled}. */
  private @Nullable TocEntry unsettled;

  private record Ready(Step.OfEntry step, Stage stage, List<Lock> locks, long size, int position) {}

  /** What a job does next. */
  interface Task {
    void runOn(Job job) throws IOException;
  }

  Scheduler(RestoreContext context, List<Step.OfEntry> steps, KeyValidation keys) {
    this.context = context;
    this.keys = keys;
    container = context.data().session().container();
    forwardOnly = context.data().session().forwardOnly();
    for (Step.OfEntry step : steps) {
      switch (step.entry().kind()) {
        case INDEX, CONSTRAINT, FK_CONSTRAINT -> scannedTables.addAll(step.entry().dependencies());
        default -> {}
      }
    }
    graph = new WorkGraph(context.catalog(), steps);
    locks = new TableLocks(context.catalog());
    loads = newQueue();
    builds = newQueue();
    small = newQueue();
    graph.start().forEach(this::enqueue);
  }

  /** Keeps a job busy until nothing is ready or running. */
  void work(Job job) throws IOException {
    job.workWith(this);
    for (Task task; (task = next()) != null; ) {
      task.runOn(job);
    }
    job.workWith(OtherJobs.NONE);
  }

  /** After the work: the steps that a dependency cycle kept from ever being ready. */
  synchronized List<Step.OfEntry> leftOver() {
    return graph.unfinished();
  }

  /** Takes a size as the locator finds it. */
  synchronized void measured(TocEntry data, long bytes) {
    if (storedSizes.putIfAbsent(data.dumpId(), bytes) != null) {
      return;
    }
    bytesNotLoaded += bytes;
    Ready waiting = readyLoads.get(data.dumpId());
    if (waiting != null) {
      loads.replace(waiting, ready(waiting.step(), Stage.WHOLE, bytes, waiting.position()));
    }
  }

  @Override
  public synchronized boolean wouldStraggle(TocEntry data) {
    Long size = storedSizes.get(data.dumpId());
    return size == null || size * context.plan().settings().jobs() > bytesNotLoaded;
  }

  @Override
  public synchronized boolean gainsMoreFromFreezing(TocEntry data, boolean binary) {
    Long size = storedSizes.get(data.dumpId());
    double share = size == null ? 1 : (double) size / Math.max(1, bytesNotLoaded);
    return new LoadCosts(
            size == null ? container.size() : size,
            share * context.plan().settings().jobs(),
            binary,
            data.dependencies().stream().anyMatch(scannedTables::contains))
        .favourFreezing();
  }

  @Override
  public synchronized void invite(SplitCopy split) {
    splits.add(split);
    notifyAll();
  }

  @Override
  public synchronized void settled(TocEntry data) {
    if (unsettled != null && unsettled.dumpId() == data.dumpId()) {
      unsettled = null;
      notifyAll();
    }
  }

  private synchronized @Nullable Task next() throws IOException {
    while (true) {
      context.stop().check();
      Task task = forwardOnly ? null : take(loads, 1);
      task = task == null ? take(builds, 1) : task;
      task = task == null ? take(small, fairShare()) : task;
      task = task == null ? joinSplit() : task;
      task = task == null && forwardOnly && unsettled == null ? take(loads, 1) : task;
      if (task != null || running == 0) {
        return task;
      }
      context.stop().await(this);
    }
  }

  private ReadyQueue<Ready, Lock> newQueue() {
    return new ReadyQueue<>(LARGEST_FIRST, ready -> locks.blocker(ready.locks()), locks::isHeld);
  }

  private int fairShare() {
    int share = Math.min(small.size(), WEIGHT_OF_ALL_BATCHES) / context.plan().settings().jobs();
    return Math.max(1, Math.min(share, Batch.MAX_WEIGHT));
  }

  /** The first steps of a queue that no running step is in the way of, up to a batch's weight. */
  private @Nullable Task take(ReadyQueue<Ready, Lock> queue, int maxWeight) {
    List<Ready> taken = new ArrayList<>();
    int weight = 0;
    for (Ready ready; weight < maxWeight && (ready = queue.peek()) != null; ) {
      weight += Batch.weight(ready.step());
      if (weight <= maxWeight || taken.isEmpty()) {
        queue.remove(ready);
        taken.add(ready);
      }
    }
    if (taken.isEmpty()) {
      return null;
    }
    for (Ready ready : taken) {
      locks.take(ready.locks());
      if (readyLoads.remove(ready.step().entry().dumpId()) != null && forwardOnly) {
        unsettled = ready.step().entry();
      }
    }
    running++;
    return job -> {
      Ready first = taken.get(0);
      if (first.stage() == Stage.WHOLE) {
        job.runTogether(taken.stream().map(Ready::step).toList());
        finished(taken, null);
      } else {
        finished(taken, keys.run(job, first.step(), first.stage()));
      }
    };
  }

  private @Nullable Task joinSplit() {
    while (!splits.isEmpty()) {
      SplitCopy split = splits.remove(0);
      if (split.join()) {
        splits.add(split);
        return job -> job.help(split);
      }
    }
    return null;
  }

  private synchronized void finished(List<Ready> taken, @Nullable Stage next) {
    for (Ready ready : taken) {
      Step.OfEntry step = ready.step();
      locks.release(
          ready.locks(),
          lock -> List.of(loads, builds, small).forEach(queue -> queue.released(lock)));
      if (step instanceof Step.Load) {
        settled(step.entry());
        splits.removeIf(split -> split.data().dumpId() == step.entry().dumpId());
        Long size = storedSizes.put(step.entry().dumpId(), 0L);
        bytesNotLoaded -= size == null ? 0 : size;
      }
      if (next != null) {
        enqueueBuild(step, next);
      } else if (!context.postponed().isWaiting(step)) {
        // A postponed load is left over, with all that waits for it.
        graph.finish(step).forEach(this::enqueue);
      }
    }
    running--;
    notifyAll();
  }

  private void enqueue(Step.OfEntry step) {
    TocEntry entry = step.entry();
    if (step instanceof Step.Load) {
      long size = storedSizes.getOrDefault(entry.dumpId(), 0L);
      Ready ready = ready(step, Stage.WHOLE, size, context.plan().toc().indexOf(entry.dumpId()));
      loads.add(ready);
      readyLoads.put(entry.dumpId(), ready);
    } else if (Batch.admits(step, context)) {
      small.add(ready(step, Stage.WHOLE, 0, readySoFar++));
    } else {
      enqueueBuild(step, keys.firstStage(step));
    }
  }

  /** Adding a key takes a moment, and frees its validation, so it goes first. */
  private void enqueueBuild(Step.OfEntry step, Stage stage) {
    long size =
        stage == Stage.ADD_KEY
            ? Long.MAX_VALUE
            : context.tables().bytesUnder(step.entry(), context.catalog());
    builds.add(ready(step, stage, size, readySoFar++));
  }

  private Ready ready(Step.OfEntry step, Stage stage, long size, int position) {
    return new Ready(step, stage, locks.neededBy(step, stage), size, position);
  }
}
