package dev.pgleap.io;

import java.util.Arrays;

/** The parts of a file that will be read, as runs in rising order. Immutable. */
public final class Ranges {
  static final Ranges NONE = new Builder(0).build();

  private final long[] starts;
  private final long[] ends;

  private Ranges(long[] starts, long[] ends) {
    this.starts = starts;
    this.ends = ends;
  }

  static Ranges whole(long size) {
    return new Builder(0).add(0, size).build();
  }

  /** The end of the run that holds a position, or 0 if none does. */
  public long endOfRunAt(long position) {
    int run = runAt(position);
    return run < 0 ? 0 : ends[run];
  }

  int count() {
    return starts.length;
  }

  long start(int run) {
    return starts[run];
  }

  long end(int run) {
    return ends[run];
  }

  long totalBytes() {
    long total = 0;
    for (int run = 0; run < count(); run++) {
      total += ends[run] - starts[run];
    }
    return total;
  }

  /** The run that holds a position, or -1. */
  int runAt(long position) {
    int run = firstRunEndingAfter(position);
    return run < count() && starts[run] <= position ? run : -1;
  }

  /** The first wanted position from the given one on, or -1. */
  long nextWanted(long position) {
    int run = firstRunEndingAfter(position);
    return run < count() ? Math.max(position, starts[run]) : -1;
  }

  private int firstRunEndingAfter(long position) {
    int found = Arrays.binarySearch(ends, position);
    return found >= 0 ? found + 1 : -found - 1;
  }

  /** Collects ranges in rising order, and merges those that touch or nearly do. */
  public static final class Builder {
    private final long mergedGap;
    private long[] starts = new long[16];
    private long[] ends = new long[16];
    private int count;

    Builder(long mergedGap) {
      this.mergedGap = mergedGap;
    }

    public Builder add(long start, long end) {
      if (count > 0 && start <= ends[count - 1] + mergedGap) {
        ends[count - 1] = Math.max(end, ends[count - 1]);
      } else if (start < end) {
        if (count == starts.length) {
          starts = Arrays.copyOf(starts, 2 * count);
          ends = Arrays.copyOf(ends, 2 * count);
        }
        starts[count] = start;
        ends[count++] = end;
      }
      return this;
    }

    public Ranges build() {
      return new Ranges(Arrays.copyOf(starts, count), Arrays.copyOf(ends, count));
    }
  }
}
