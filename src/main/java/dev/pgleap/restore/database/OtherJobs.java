package dev.pgleap.restore.database;

import dev.pgleap.toc.TocEntry;

/** The other jobs, as a job that loads a table sees them. */
interface OtherJobs {
  /** A serial restore has none. */
  OtherJobs NONE = new OtherJobs() {};

  /** Whether the entry may be large enough to keep the other jobs waiting at the end. */
  default boolean wouldStraggle(TocEntry data) {
    return false;
  }

  /** Whether freezing the table would save more time than these jobs could by splitting it. */
  default boolean gainsMoreFromFreezing(TocEntry data, boolean binary) {
    return true;
  }

  /** Invites idle jobs to load pieces of a table. */
  default void invite(SplitCopy split) {}

  /** The job has its entry open and has invited or not: forward-only input may move on. */
  default void settled(TocEntry data) {}
}
