package dev.pgleap.plan.step;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * Everything that a restore will do, for a script and a database alike.
 *
 * @param drops what runs first, in order
 * @param steps in the order of a serial restore: by pass, then as given
 */
public record Plan(
    Toc toc, Supplier<Catalog> catalog, RunSettings settings, List<Step> drops, List<Step> steps) {
  public Plan {
    drops = List.copyOf(drops);
    steps = steps.stream().sorted(Comparator.comparing(Step::pass)).toList();
  }

  /** Other steps, to be carried out in the same way. */
  public Plan with(List<? extends Step> newDrops, List<? extends Step> newSteps) {
    return new Plan(toc, catalog, settings, List.copyOf(newDrops), List.copyOf(newSteps));
  }

  /** The steps that carry out entries, without the drops. */
  public List<Step.OfEntry> entrySteps() {
    return steps.stream()
        .filter(Step.OfEntry.class::isInstance)
        .map(Step.OfEntry.class::cast)
        .toList();
  }

  /** The entries whose stored data is read. */
  public List<TocEntry> dataEntries() {
    return entrySteps().stream()
        .filter(Step.Load.class::isInstance)
        .map(step -> isConverted(step.entry()) ? asInserts(step.entry()) : step.entry())
        .toList();
  }

  /** Whether a load sends with COPY what the archive has as INSERT statements. */
  public boolean isConverted(TocEntry data) {
    TocEntry archived = toc.find(data.dumpId());
    return archived != null
        && archived.copyStatement().isEmpty()
        && !data.copyStatement().isEmpty();
  }

  /** A converted entry as it is stored. */
  public static TocEntry asInserts(TocEntry data) {
    return data.with(stored -> stored.copyStatement = "");
  }
}
