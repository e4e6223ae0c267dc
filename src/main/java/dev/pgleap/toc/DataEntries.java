package dev.pgleap.toc;

import static java.util.stream.Collectors.toSet;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.api.Section;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds contradictions in what a table of contents says about data. It has no checksum, but pg_dump
 * states each of these facts twice, and a change to one would leave a table empty without an error.
 */
public final class DataEntries {
  private final Toc toc;
  private final Set<DataLocation> members = new HashSet<>();
  private @Nullable Set<List<String>> tableNames;

  private DataEntries(Toc toc) {
    this.toc = toc;
  }

  /** At most one finding for each entry; {@code file} is for the messages. */
  public static List<CorruptArchiveException> contradictions(Toc toc, String file) {
    DataEntries check = new DataEntries(toc);
    List<CorruptArchiveException> found = new ArrayList<>();
    for (int index = 0; index < toc.entries().size(); index++) {
      String problem = check.problemOf(toc.entries().get(index));
      if (problem != null) {
        long offset = toc.layout().entryEnd(index);
        found.add(
            new CorruptArchiveException(file, offset, "the table of contents " + problem)
                .in(toc.entries().get(index).dumpId(), Kind.TOC_ENTRY));
      }
    }
    return found;
  }

  private @Nullable String problemOf(TocEntry entry) {
    boolean placed = !(entry.location() instanceof DataLocation.None);
    boolean ofDataKind =
        switch (entry.kind()) {
          case TABLE_DATA, BLOBS, BLOB_COMMENTS -> true;
          default -> false;
        };
    if (!entry.hasData()) {
      return ofDataKind || placed ? "marks " + toc.describeData(entry) + " as absent" : null;
    }
    if (!placed) {
      return "gives no place for " + toc.describeData(entry);
    }
    if (!ofDataKind) {
      String type = toc.encoding().display(entry.description());
      return "gives " + toc.describeData(entry) + " the type \"" + type + '"';
    }
    if (entry.section() != Section.DATA) {
      return "puts " + toc.describeData(entry) + " outside the data section";
    }
    if (entry.location() instanceof DataLocation.Member && !members.add(entry.location())) {
      return "names another entry's file for " + toc.describeData(entry);
    }
    return entry.kind() != EntryKind.TABLE_DATA || fitsItsTable(entry)
        ? null
        : "disagrees with itself on which table " + toc.describeData(entry) + " belongs to";
  }

  /** Rows name their table and depend on it first, unless the archive does not define it. */
  private boolean fitsItsTable(TocEntry rows) {
    if (!toc.header().version().since(8) || rows.dependencies().isEmpty()) {
      return true;
    }
    TocEntry table = toc.find(rows.dependencies().get(0));
    if (table != null) {
      return isTable(table) && nameOf(table).equals(nameOf(rows));
    }
    if (tableNames == null) {
      tableNames =
          toc.entries().stream()
              .filter(DataEntries::isTable)
              .map(DataEntries::nameOf)
              .collect(toSet());
    }
    return !tableNames.contains(nameOf(rows));
  }

  private static boolean isTable(TocEntry entry) {
    return entry.kind() == EntryKind.TABLE || entry.kind() == EntryKind.FOREIGN_TABLE;
  }

  private static List<String> nameOf(TocEntry entry) {
    return List.of(String.valueOf(entry.schema()), entry.tag());
  }
}
