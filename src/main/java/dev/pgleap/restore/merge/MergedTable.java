package dev.pgleap.restore.merge;

import dev.pgleap.toc.TocEntry;
import java.util.List;

/**
 * A live table that may get rows.
 *
 * @param entry stands for it in the report: its data, or the definition of a partitioned table
 * @param data the entries that hold its rows; no other merged table has them
 * @param named whether the user named it, rather than a cascade leading to it
 */
record MergedTable(LiveTable live, TocEntry entry, List<TocEntry> data, boolean named) {}
