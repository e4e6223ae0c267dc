package dev.pgleap.plan.schedule;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which steps may run, given those that have finished. Not thread-safe.
 *
 * <p>Beyond the archive's dependencies, whatever works on a table waits for its rows and for those
 * of every table below it: a parent's trigger or foreign key acts on all its partitions.
 */
public final class WorkGraph {
  private final Catalog catalog;
  private final Map<Integer, Node> steps = new LinkedHashMap<>();

  /** Entries that do not run here, but pass an order on from their dependencies to dependents. */
  private final Map<Integer, Node> bystanders = new HashMap<>();

  private final Deque<TocEntry> unwiredBystanders = new ArrayDeque<>();

  /** By table: done when its rows and its descendants' are in. */
  private final Map<Integer, Node> rowsLoaded = new HashMap<>();

  /** By table: done when all rows that are routed through it are in, wherever they landed. */
  private final Map<Integer, Node> routedRowsLoaded = new HashMap<>();

  /** A step, or a mere meeting point that is done as soon as nothing holds it up. */
  private static final class Node {
    final Step.@Nullable OfEntry step;
    final List<Node> dependents = new ArrayList<>(0);
    int waitingFor;
    boolean done;

    Node(Step.@Nullable OfEntry step) {
      this.step = step;
    }

    void after(@Nullable Node earlier) {
      if (earlier != null && earlier != this) {
        earlier.dependents.add(this);
        waitingFor++;
      }
    }
  }

  public WorkGraph(Catalog catalog, List<Step.OfEntry> work) {
    this.catalog = catalog;
    work.forEach(step -> steps.put(step.entry().dumpId(), new Node(step)));
    work.stream().filter(Step.Load.class::isInstance).forEach(step -> wireRows(step.entry()));
    for (Step.OfEntry step : work) {
      wireDependencies(nodeOf(step), step.entry());
      if (!(step instanceof Step.Load)) {
        wireTables(nodeOf(step), step.entry());
      }
    }
    wireTriggers(work);
    for (TocEntry entry; (entry = unwiredBystanders.poll()) != null; ) {
      wireDependencies(Objects.requireNonNull(bystanders.get(entry.dumpId())), entry);
    }
  }

  /** The steps that wait for nothing. Call this once, first. */
  public List<Step.OfEntry> start() {
    List<Node> free = new ArrayList<>(steps.values());
    free.addAll(bystanders.values());
    free.removeIf(node -> node.waitingFor > 0);
    return release(new ArrayDeque<>(free));
  }

  /** Marks a step as finished, well or not, and returns those that this frees. */
  public List<Step.OfEntry> finish(Step.OfEntry step) {
    Deque<Node> free = new ArrayDeque<>();
    complete(nodeOf(step), free);
    return release(free);
  }

  /** The steps not finished, in serial order: at the end, those caught in a cycle. */
  public List<Step.OfEntry> unfinished() {
    return steps.values().stream()
        .filter(node -> !node.done)
        .map(node -> Objects.requireNonNull(node.step))
        .toList();
  }

  private Node nodeOf(Step.OfEntry step) {
    return Objects.requireNonNull(steps.get(step.entry().dumpId()));
  }

  private void wireRows(TocEntry data) {
    Node node = steps.get(data.dumpId());
    for (TocEntry table : catalog.tablesUsedBy(data)) {
      meetingPoint(rowsLoaded, table).after(node);
      for (TocEntry ancestor : catalog.hierarchy().ancestors(table)) {
        meetingPoint(rowsLoaded, ancestor).after(node);
        // INSERT data of old archives gives no sign of where it goes.
        if (EntrySql.loadsViaRoot(data) || data.copyStatement().isEmpty()) {
          meetingPoint(routedRowsLoaded, ancestor).after(node);
        }
      }
    }
  }

  private void wireTables(Node node, TocEntry entry) {
    for (TocEntry table : catalog.tablesUsedBy(entry)) {
      node.after(rowsLoaded.get(table.dumpId()));
      for (TocEntry ancestor : catalog.hierarchy().ancestors(table)) {
        node.after(routedRowsLoaded.get(ancestor.dumpId()));
      }
    }
  }

  /** An entry that only disables a partition's trigger does not depend on the one that makes it. */
  private void wireTriggers(List<Step.OfEntry> work) {
    Map<Integer, List<Node>> byTable = new HashMap<>();
    List<Step.OfEntry> triggers =
        work.stream().filter(step -> step.entry().kind() == EntryKind.TRIGGER).toList();
    for (Step.OfEntry trigger : triggers) {
      for (TocEntry table : catalog.tablesUsedBy(trigger.entry())) {
        byTable.computeIfAbsent(table.dumpId(), id -> new ArrayList<>()).add(nodeOf(trigger));
      }
    }
    for (Step.OfEntry trigger : triggers) {
      if (trigger.entry().definition().stripLeading().startsWith("ALTER ")) {
        catalog.tablesUsedBy(trigger.entry()).stream()
            .flatMap(table -> catalog.hierarchy().ancestors(table).stream())
            .flatMap(ancestor -> byTable.getOrDefault(ancestor.dumpId(), List.of()).stream())
            .forEach(nodeOf(trigger)::after);
      }
    }
  }

  private void wireDependencies(Node node, TocEntry entry) {
    for (int id : entry.dependencies()) {
      TocEntry dependency = catalog.toc().find(id);
      if (steps.containsKey(id)) {
        node.after(steps.get(id));
      } else if (dependency != null) {
        if (!bystanders.containsKey(id)) {
          unwiredBystanders.add(dependency);
        }
        node.after(meetingPoint(bystanders, dependency));
      }
    }
  }

  private static Node meetingPoint(Map<Integer, Node> points, TocEntry entry) {
    return points.computeIfAbsent(entry.dumpId(), id -> new Node(null));
  }

  private static List<Step.OfEntry> release(Deque<Node> free) {
    List<Step.OfEntry> ready = new ArrayList<>();
    for (Node node; (node = free.poll()) != null; ) {
      if (node.step == null) {
        complete(node, free);
      } else {
        ready.add(node.step);
      }
    }
    return ready;
  }

  private static void complete(Node node, Deque<Node> free) {
    node.done = true;
    for (Node dependent : node.dependents) {
      if (--dependent.waitingFor == 0) {
        free.add(dependent);
      }
    }
  }
}
