package dev.pgleap.api;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one restore or script, whether it worked or not.
 *
 * @param exitCode what the command line exits with: 0 if nothing failed or was lost
 * @param dataComplete whether the restore ran to its end, and all rows of the selected tables and
 *     all selected large objects arrived
 * @param elapsed how long it took
 * @param tables each table whose rows were selected; none if the restore ended before it had a plan
 * @param findings errors, adaptations, skipped objects and warnings, in the order of their finding
 */
public record RestoreReport(
    int exitCode,
    boolean dataComplete,
    Duration elapsed,
    List<Table> tables,
    List<Finding> findings) {

  /**
   * What became of one table's rows.
   *
   * @param entry the entry that holds them
   * @param complete whether all of them were committed, or written to the script
   * @param rows how many were committed, as the server counted them; null for a script, and for a
   *     table that an earlier run of a resumed restore loaded
   * @param elapsed how long they took to load; null unless this run committed the load
   */
  public record Table(
      Entry entry, boolean complete, @Nullable Long rows, @Nullable Duration elapsed) {}
}
