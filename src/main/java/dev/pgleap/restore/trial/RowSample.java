package dev.pgleap.restore.trial;

import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.restore.DataReader;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The first rows of tables, read ahead so that a trial never waits for the archive.
 *
 * @param rows COPY or INSERT text by dump ID
 * @param complete the dump IDs of which that is all
 */
record RowSample(Map<Integer, byte[]> rows, Set<Integer> complete) {
  static final RowSample NONE = new RowSample(Map.of(), Set.of());

  /** More tables than a trial has locks for, on most servers. */
  private static final int MOST_TABLES = 1000;

  private static final long LARGEST_TO_SEARCH = 256L << 20;

  /** Reads nothing from a pipe, which could not be restored afterwards, or by a long search. */
  static RowSample read(Container container, List<TocEntry> tables, int budget) throws IOException {
    boolean searches =
        tables.stream().anyMatch(it -> it.location() instanceof DataLocation.Unknown);
    if (tables.isEmpty()
        || container.forwardOnly()
        || (searches && container.size() > LARGEST_TO_SEARCH)) {
      return NONE;
    }
    List<TocEntry> wanted = tables.subList(0, Math.min(tables.size(), MOST_TABLES));
    RowSample sample = new RowSample(new HashMap<>(), new HashSet<>());
    byte[] buffer = new byte[budget];
    try (ReadSession session = container.begin(wanted, ReadPurpose.DATABASE)) {
      int left = budget;
      for (int at = 0; at < wanted.size(); at++) {
        left -= sample.add(session, wanted.get(at), buffer, left / (wanted.size() - at));
      }
    }
    return sample;
  }

  boolean has(TocEntry data) {
    return rows.containsKey(data.dumpId());
  }

  boolean hasAllOf(TocEntry data) {
    return complete.contains(data.dumpId());
  }

  private int add(ReadSession session, TocEntry data, byte[] buffer, int share) throws IOException {
    int length;
    try (DataReader reader = new DataReader(session.openRows(data))) {
      length = reader.fill(buffer, 0, share);
    }
    if (length < share) {
      complete.add(data.dumpId());
    } else if (data.copyStatement().isEmpty()) {
      return 0; // A line break need not end an INSERT.
    } else {
      while (length > 0 && buffer[length - 1] != '\n') {
        length--;
      }
    }
    rows.put(data.dumpId(), Arrays.copyOf(buffer, length));
    return length;
  }
}
