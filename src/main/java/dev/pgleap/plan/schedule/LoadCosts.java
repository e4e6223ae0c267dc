package dev.pgleap.plan.schedule;

/**
 * Weighs splitting a table's load over several jobs against freezing it on one. Costs are shares of
 * the time that one backend takes to load the table; docs/restoring.md says how they were found.
 *
 * @param storedBytes the table's data as stored, or -1 if that is unknown
 * @param jobs how many jobs could share the load, given the other data that is left
 * @param binary whether the rows go in binary, which shortens the load and nothing else
 * @param scannedLater whether an index or a key is built on the table afterwards
 */
public record LoadCosts(long storedBytes, double jobs, boolean binary, boolean scannedLater) {
  /** What a further job adds to the speed of the first: they share the WAL and the table's end. */
  private static final double GAIN_PER_JOB = 0.5;

  /**
   * The first scan of unfrozen rows writes every page to the WAL again, and foreign keys cannot be
   * checked from an index alone.
   */
  private static final double UNFROZEN_COST_AFTER_TEXT = 0.35;

  private static final double UNFROZEN_COST_AFTER_BINARY = 0.55;

  /** A smaller table is mostly indexed before a checkpoint makes its pages costly to change. */
  private static final long STORED_BYTES_BETWEEN_CHECKPOINTS = 64 << 20;

  public boolean favourFreezing() {
    double savedBySplitting = 1 - 1 / (1 + GAIN_PER_JOB * (jobs - 1));
    boolean meetsCheckpoint = storedBytes < 0 || storedBytes > STORED_BYTES_BETWEEN_CHECKPOINTS;
    double unfrozenCost = binary ? UNFROZEN_COST_AFTER_BINARY : UNFROZEN_COST_AFTER_TEXT;
    return savedBySplitting <= (scannedLater && meetsCheckpoint ? unfrozenCost : 0);
  }
}
