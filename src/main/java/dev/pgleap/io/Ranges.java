package dev.pgleap.io;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The parts of a file that will be read, as runs. It must not change once it has been shared. */
public final class Ranges {
  private final TreeMap<Long, Long> endByStart = new TreeMap<>();
  private final long mergedGap;

  Ranges(long mergedGap) {
    this.mergedGap = mergedGap;
  }

  /** Adds a range after the others, and merges it with the last if they touch or nearly do. */
  public Ranges add(long start, long end) {
    Map.Entry<Long, Long> last = endByStart.lastEntry();
    if (last != null && start <= last.getValue() + mergedGap) {
      endByStart.put(last.getKey(), Math.max(end, last.getValue()));
    } else if (start < end) {
      endByStart.put(start, end);
    }
    return this;
  }

  /** The end of the run that holds a position, or 0 if none does. */
  public long endOfRunAt(long position) {
    Map.Entry<Long, Long> run = endByStart.floorEntry(position);
    return run != null && position < run.getValue() ? run.getValue() : 0;
  }

  /** The first wanted position from the given one on, or -1. */
  long nextWanted(long position) {
    Long later = endByStart.higherKey(position);
    return endOfRunAt(position) > 0 ? position : later == null ? -1 : later;
  }

  /** The end of each run, by its start. */
  NavigableMap<Long, Long> runs() {
    return endByStart;
  }
}
