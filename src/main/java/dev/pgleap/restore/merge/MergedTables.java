package dev.pgleap.restore.merge;

import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectName;
import dev.pgleap.plan.step.MergePlan;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Pairs the named tables, and those that a cascade can reach from them, with their rows. */
final class MergedTables {
  private final Catalog catalog;
  private final LiveCatalog target;
  private final Map<ObjectName, List<TocEntry>> allowedData;
  private final Set<Integer> taken = new HashSet<>();
  private final List<MergedTable> tables = new ArrayList<>();

  private MergedTables(MergePlan plan, LiveCatalog target) {
    catalog = plan.allowed().catalog().get();
    this.target = target;
    allowedData =
        plan.allowed().dataEntries().stream().collect(Collectors.groupingBy(Catalog::relationName));
  }

  static List<MergedTable> of(MergePlan plan, LiveCatalog target) throws IOException {
    MergedTables found = new MergedTables(plan, target);
    // A partitioned table comes before its partitions, in case they are named too.
    List<TocEntry> named = new ArrayList<>(plan.tables());
    named.sort(Comparator.comparing(table -> found.catalog.hierarchy().ancestors(table).size()));
    for (TocEntry table : named) {
      found.addNamed(Catalog.relationName(table));
    }
    for (int at = 0; plan.undoesCascade() && at < found.tables.size(); at++) {
      for (ForeignKey key : target.keysTo(found.tables.get(at).live().name())) {
        found.add(key.from(), false);
      }
    }
    return found.tables;
  }

  private void addNamed(ObjectName name) throws IOException {
    if (dataOf(name).isEmpty()) {
      throw new PgleapException(
          "there are no rows of %s to merge".formatted(name.display(catalog.toc())),
          "the archive was made without them, or -L or an exclusion leaves them out");
    }
    add(name, true);
  }

  private void add(ObjectName name, boolean named) throws IOException {
    List<TocEntry> data = new ArrayList<>(dataOf(name));
    data.removeIf(entry -> taken.contains(entry.dumpId()));
    if (data.isEmpty()) {
      return;
    }
    LiveTable live = target.table(name);
    if (live == null) {
      throw missing(name);
    }
    List<ObjectName> leaves = data.stream().map(Catalog::relationName).toList();
    if (live.partitioned()
        && live.keys().isEmpty()
        && !leaves.contains(name)
        && target.withPartitions(name).containsAll(leaves)) {
      // Each partition may have a key of its own.
      for (ObjectName leaf : leaves) {
        add(leaf, named);
      }
      return;
    }
    data.forEach(entry -> taken.add(entry.dumpId()));
    TocEntry definition = catalog.find(name);
    TocEntry entry = leaves.contains(name) || definition == null ? data.get(0) : definition;
    tables.add(new MergedTable(live, entry, data, named));
  }

  /** A data-only archive does not say what is a partition, so there the target does. */
  private List<TocEntry> dataOf(ObjectName name) {
    TocEntry definition = catalog.find(name);
    List<ObjectName> tree =
        definition == null
            ? target.withPartitions(name)
            : catalog.hierarchy().withPartitions(definition).stream()
                .map(Catalog::relationName)
                .toList();
    return tree.stream()
        .flatMap(member -> allowedData.getOrDefault(member, List.of()).stream())
        .sorted(Comparator.comparing(data -> catalog.toc().indexOf(data.dumpId())))
        .toList();
  }

  private PgleapException missing(ObjectName name) {
    return new KnownFailure(
        Cause.OBJECT_MISSING,
        "cannot merge %s: the target has no such table".formatted(name.display(catalog.toc())),
        "bring a dropped table back with --with-dependents in place of --merge",
        null);
  }
}
