package dev.pgleap.check;

import dev.pgleap.api.Section;
import dev.pgleap.format.Container;
import dev.pgleap.format.LargeObjects;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.custom.CustomWriter;
import dev.pgleap.format.plain.entries.DumpParser;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.WholeFile;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.ProgressMeter;
import dev.pgleap.progress.Stop;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes a plain dump as a custom archive. */
final class CustomCopy {
  private CustomCopy() {}

  static void write(Container dump, Path target, Observers observers) throws IOException {
    Toc toc = dump.toc();
    List<TocEntry> entries = orderedByDependencies(toc);
    List<TocEntry> withData = entries.stream().filter(TocEntry::hasData).toList();
    try (Stop stop = new Stop(observers);
        ProgressMeter progress = new ProgressMeter(observers, 1, withData.size());
        ReadSession session = dump.begin(withData, ReadPurpose.EXACT)) {
      progress.follow(session, withData);
      WholeFile.write(
          target,
          (channel, temporary) -> {
            CustomWriter writer = new CustomWriter(channel, toc.header(), entries);
            for (TocEntry entry : withData) {
              progress.show(0, toc, entry);
              copy(session, entry, writer, stop);
              progress.countDone(1);
            }
            session.finish();
            writer.finish();
          });
    }
  }

  private static void copy(ReadSession session, TocEntry entry, CustomWriter writer, Stop stop)
      throws IOException {
    writer.beginBlock(entry);
    if (entry.kind() != EntryKind.BLOBS) {
      try (ByteRuns rows = session.openRowsAhead(entry, 0)) {
        writer.writeStream(rows, stop::check);
      }
      return;
    }
    try (LargeObjects objects = session.openLargeObjects(entry)) {
      for (long oid; (oid = objects.nextOid()) != 0; ) {
        writer.writeOid(oid);
        try (ByteRuns contents = objects.contents()) {
          writer.writeStream(contents, stop::check);
        }
      }
      writer.writeOid(0);
    }
  }

  /** pg_restore knows no barriers. It runs all of pre-data first, and the rest by dependencies. */
  private static List<TocEntry> orderedByDependencies(Toc toc) {
    List<TocEntry> entries = new ArrayList<>();
    List<Integer> stretch = new ArrayList<>();
    boolean pastPreData = false;
    int barrier = 0;
    for (TocEntry entry : toc.entries()) {
      if (entry.kind().isOfRoles()) {
        continue;
      }
      pastPreData |= entry.section().compareTo(Section.DATA) >= 0;
      if (pastPreData && entry.kind() != EntryKind.BLOB) {
        boolean waitsForAll = toc.isBarrier(entry);
        List<Integer> earlier =
            waitsForAll ? List.copyOf(stretch) : barrier == 0 ? List.of() : List.of(barrier);
        if (waitsForAll) {
          stretch.clear();
          barrier = entry.dumpId();
        }
        stretch.add(entry.dumpId());
        entries.add(after(earlier, entry));
      } else {
        entries.add(entry);
      }
    }
    return entries;
  }

  private static TocEntry after(List<Integer> earlier, TocEntry entry) {
    return entry.with(
        copy -> {
          // pg_restore takes the first dependency of rows for their table.
          if (copy.dependencies.isEmpty() && !earlier.isEmpty()) {
            copy.dependencies.add(DumpParser.UNUSED_ID);
          }
          copy.dependencies.addAll(earlier);
          copy.section = copy.section == Section.PRE_DATA ? Section.POST_DATA : copy.section;
        });
  }
}
