package dev.pgleap.plan.fit;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.adapt.KeyCycles;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.TargetFacts;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;

/**
 * Loads a table after those that its foreign keys in the target point at. The order is also written
 * into the entries' dependencies, which parallel jobs follow. A partition tree counts as one table.
 */
final class LoadOrder {
  private final Map<ObjectName, Table> tables = new LinkedHashMap<>();

  private static final class Table {
    final int position;
    final List<Step.Load> loads = new ArrayList<>(1);
    final Set<Table> referenced = new LinkedHashSet<>();

    Table(int position) {
      this.position = position;
    }
  }

  private LoadOrder() {}

  /** With {@code keepsOrder}, a table only waits for those that come before it anyway. */
  static Plan byForeignKeys(Plan plan, TargetFacts facts, boolean keepsOrder) {
    boolean createsExtension = plan.steps().stream().anyMatch(step -> step.is(EntryKind.EXTENSION));
    if (KeyCycles.areKeysOff(plan, facts) || (facts.foreignKeys().isEmpty() && !createsExtension)) {
      return plan;
    }
    LoadOrder order = new LoadOrder();
    order.addLoads(plan, facts);
    order.addKeys(plan, facts, keepsOrder);
    if (order.tables.values().stream().allMatch(table -> table.referenced.isEmpty())) {
      return plan;
    }
    List<Step.Load> sorted = order.sorted();
    if (keepsOrder) {
      Map<Integer, Step> byId = new LinkedHashMap<>();
      sorted.forEach(load -> byId.put(load.entry().dumpId(), load));
      return replaceLoads(plan, load -> byId.getOrDefault(load.entry().dumpId(), load));
    }
    Iterator<Step.Load> next = sorted.iterator();
    return replaceLoads(plan, load -> next.next());
  }

  /** Whether these are the rows of a table that the archive does not define. */
  static boolean lacksTable(Toc toc, TocEntry data) {
    return data.kind() == EntryKind.TABLE_DATA
        && (data.dependencies().isEmpty() || toc.find(data.dependencies().get(0)) == null);
  }

  private static Plan replaceLoads(Plan plan, Function<Step.Load, Step> by) {
    List<Step> steps = new ArrayList<>(plan.steps());
    steps.replaceAll(
        step ->
            step instanceof Step.Load load && step.is(EntryKind.TABLE_DATA)
                ? by.apply(load)
                : step);
    return plan.with(plan.drops(), steps);
  }

  /** The keys of an extension that is yet to be created are unknown, but pg_dump sorted by them. */
  private void addLoads(Plan plan, TargetFacts facts) {
    Table lastOfExtensions = null;
    for (Step step : plan.steps()) {
      if (step instanceof Step.Load load && step.is(EntryKind.TABLE_DATA)) {
        ObjectName name = Catalog.relationName(load.entry());
        int position = tables.size();
        Table table = tables.computeIfAbsent(facts.partitionRoot(name), key -> new Table(position));
        table.loads.add(load);
        if (lacksTable(plan.toc(), load.entry()) && !facts.has(name)) {
          if (lastOfExtensions != null) {
            table.referenced.add(lastOfExtensions);
          }
          lastOfExtensions = table;
        }
      }
    }
  }

  private void addKeys(Plan plan, TargetFacts facts, boolean keepsOrder) {
    Set<ObjectName> dropped = new HashSet<>();
    Drops.entriesOf(plan).stream()
        .filter(Catalog::isTable)
        .forEach(table -> dropped.add(Catalog.relationName(table)));
    for (TargetFacts.ForeignKey key : facts.foreignKeys()) {
      Table table = tables.get(facts.partitionRoot(key.table()));
      Table referenced = tables.get(facts.partitionRoot(key.referenced()));
      if (table != null && referenced != null && !dropped.contains(key.table())) {
        table.referenced.add(referenced);
      }
    }
    // No order suits a cycle, so within one the archive's order stands.
    for (Table table : tables.values()) {
      table.referenced.removeIf(
          other -> other.position >= table.position && (keepsOrder || reaches(other, table)));
    }
  }

  private static boolean reaches(Table from, Table to) {
    Set<Table> seen = new HashSet<>(Set.of(from));
    Deque<Table> open = new ArrayDeque<>(seen);
    while (!open.isEmpty() && !seen.contains(to)) {
      open.pop().referenced.stream().filter(seen::add).forEach(open::push);
    }
    return seen.contains(to);
  }

  /** Always takes the earliest table that waits for no other. */
  private List<Step.Load> sorted() {
    List<Table> all = List.copyOf(tables.values());
    List<List<Table>> referrers = new ArrayList<>();
    all.forEach(table -> referrers.add(new ArrayList<>(0)));
    int[] waitingFor = new int[all.size()];
    Queue<Integer> ready = new PriorityQueue<>();
    for (Table table : all) {
      table.referenced.forEach(other -> referrers.get(other.position).add(table));
      waitingFor[table.position] = table.referenced.size();
      if (table.referenced.isEmpty()) {
        ready.add(table.position);
      }
    }
    List<Step.Load> loads = new ArrayList<>();
    while (!ready.isEmpty()) {
      Table table = all.get(ready.remove());
      List<Integer> earlier =
          table.referenced.stream()
              .flatMap(other -> other.loads.stream())
              .map(load -> load.entry().dumpId())
              .toList();
      for (Step.Load load : table.loads) {
        loads.add(load.with(load.entry().with(copy -> copy.dependencies.addAll(earlier))));
      }
      for (Table referrer : referrers.get(table.position)) {
        if (--waitingFor[referrer.position] == 0) {
          ready.add(referrer.position);
        }
      }
    }
    return loads;
  }
}
