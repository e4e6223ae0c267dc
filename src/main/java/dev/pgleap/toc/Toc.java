package dev.pgleap.toc;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An archive's header and entries, with the three settings that entries carry. Immutable. */
public final class Toc {
  private final Header header;
  private final List<TocEntry> entries;
  private final Layout layout;

  /** Dump ID in the high half and list index in the low: a map would cost ten times the heap. */
  private final long[] sortedIds;

  private final Encoding encoding;
  private final boolean standardStrings;
  private final @Nullable String searchPath;

  /**
   * Where the table of contents lies in its file.
   *
   * @param start the offset of the entry count
   * @param end the offset of a custom archive's first block
   * @param script whether the entries were worked out from a plain dump
   * @param barriers the IDs, ascending, of the entries of a script that wait for all before them
   */
  @SuppressWarnings("ArrayRecordComponent") // Boxed offsets would cost three times the heap.
  public record Layout(
      long start, long[] entryEnds, long end, boolean script, List<Integer> barriers) {
    public Layout(long start, long[] entryEnds, long end) {
      this(start, entryEnds, end, false, List.of());
    }

    /** The offset just past an entry, whose last field is its data location. */
    public long entryEnd(int index) {
      return entryEnds[index];
    }
  }

  public Toc(Header header, List<TocEntry> entries, Layout layout) {
    this.header = header;
    this.entries = List.copyOf(entries);
    this.layout = layout;
    sortedIds = new long[entries.size()];
    Arrays.setAll(sortedIds, index -> (long) entries.get(index).dumpId() << 32 | index);
    Arrays.sort(sortedIds);
    String encodingSql = setting(EntryKind.ENCODING);
    encoding =
        encodingSql == null ? Encoding.SQL_ASCII : new Encoding(SettingEntries.value(encodingSql));
    String stringsSql = setting(EntryKind.STDSTRINGS);
    standardStrings = stringsSql != null && SettingEntries.value(stringsSql).equals("on");
    searchPath = setting(EntryKind.SEARCHPATH);
  }

  public Header header() {
    return header;
  }

  public List<TocEntry> entries() {
    return entries;
  }

  public Layout layout() {
    return layout;
  }

  /** The entry's place in {@link #entries}, or -1 if the archive lacks the ID. */
  public int indexOf(int dumpId) {
    int found = Arrays.binarySearch(sortedIds, (long) dumpId << 32);
    int at = found >= 0 ? found : -found - 1;
    return at < sortedIds.length && sortedIds[at] >> 32 == dumpId ? (int) sortedIds[at] : -1;
  }

  public @Nullable TocEntry find(int dumpId) {
    int index = indexOf(dumpId);
    return index < 0 ? null : entries.get(index);
  }

  public boolean isBarrier(TocEntry entry) {
    return Collections.binarySearch(layout.barriers(), entry.dumpId()) >= 0;
  }

  /** How many barriers there are up to an entry of the archive. */
  public int barriersUpTo(TocEntry entry) {
    int found = Collections.binarySearch(layout.barriers(), entry.dumpId());
    return found >= 0 ? found + 1 : -found - 1;
  }

  public int highestDumpId() {
    return sortedIds.length == 0 ? 0 : (int) (sortedIds[sortedIds.length - 1] >> 32);
  }

  public Encoding encoding() {
    return encoding;
  }

  public boolean standardStrings() {
    return standardStrings;
  }

  /** The SQL that sets the search path; null before version 1.13, whose names are unqualified. */
  public @Nullable String searchPath() {
    return searchPath;
  }

  /** Quotes raw text for a session that has this archive's settings. */
  public String literal(String raw) {
    return Quoting.literal(raw, encoding, standardStrings);
  }

  /** The entry's name as people read it. */
  public String displayName(TocEntry entry) {
    return encoding.display(entry.label());
  }

  /** How messages refer to an entry's data. */
  public String describeData(TocEntry entry) {
    boolean objects = entry.kind() == EntryKind.BLOBS;
    return (objects ? "the large objects " : "the data of ") + displayName(entry);
  }

  /** An ID that two entries have, or 0. */
  int repeatedDumpId() {
    for (int at = 1; at < sortedIds.length; at++) {
      if (sortedIds[at] >> 32 == sortedIds[at - 1] >> 32) {
        return (int) (sortedIds[at] >> 32);
      }
    }
    return 0;
  }

  private @Nullable String setting(EntryKind kind) {
    String sql = null;
    for (TocEntry entry : entries) {
      if (entry.kind() == kind) {
        sql = entry.definition();
      }
    }
    return sql;
  }
}
