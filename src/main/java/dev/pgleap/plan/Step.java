package dev.pgleap.plan;

import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;

/**
 * An entry that is wanted, and which parts of it. At least one part is set.
 *
 * @param data stored data, or SQL that counts as data, such as a sequence's value
 */
public record Step(TocEntry entry, boolean schema, boolean data, boolean statistics) {
  /** Whether the step reads a data block from the archive. */
  public boolean readsData() {
    return data && entry.hasData();
  }

  /** Whether the step is planner statistics that a server of that version cannot import. */
  public boolean isStatisticsUnknownTo(int serverVersion) {
    return statistics
        && serverVersion
            < (entry.kind() == EntryKind.EXTENDED_STATISTICS_DATA ? 19_00_00 : 18_00_00);
  }
}
