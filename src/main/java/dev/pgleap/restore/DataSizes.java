package dev.pgleap.restore;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.Container;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/** How much stored data a plan will read. */
public final class DataSizes {
  public static final long UNKNOWN = -1;

  private DataSizes() {}

  /** Damage is left for whoever reads the entry, who can say what it costs. */
  public static long of(TocEntry entry, Container container) throws IOException {
    try {
      return container.storedSize(entry);
    } catch (CorruptArchiveException damage) {
      return UNKNOWN;
    }
  }

  /** A progress bar is not worth reading an archive twice, so this may be rough or unknown. */
  static OptionalLong totalWithoutScanning(Plan plan, Container container) throws IOException {
    List<TocEntry> wanted = plan.dataEntries();
    if (container.forwardOnly()) {
      return OptionalLong.empty();
    }
    if (wanted.stream().anyMatch(entry -> entry.location() instanceof DataLocation.Unknown)) {
      boolean all =
          wanted.size() == plan.toc().entries().stream().filter(TocEntry::hasData).count();
      return all
          ? OptionalLong.of(container.size() - plan.toc().layout().end())
          : OptionalLong.empty();
    }
    long total = 0;
    for (TocEntry entry : wanted) {
      total += Math.max(0, of(entry, container));
    }
    return OptionalLong.of(total);
  }
}
