package dev.pgleap.format;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.RunsStream;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Opens containers and reads all their data, as a restore does. */
public final class Contents {
  private Contents() {}

  public static Container open(Path path) throws IOException {
    return Opener.open(new IoContext(ReadOptions.defaults()), path);
  }

  public static Container pipe(byte[] bytes) throws IOException {
    return Opener.open(
        new IoContext(ReadOptions.defaults()),
        ByteSource.of(new ByteArrayInputStream(bytes), "pipe"));
  }

  public static List<TocEntry> withData(Container container) {
    return container.toc().entries().stream().filter(TocEntry::hasData).toList();
  }

  public static TocEntry rowsOf(Container container, String table) {
    return withData(container).stream()
        .filter(e -> e.tag().equals(table))
        .findFirst()
        .orElseThrow();
  }

  /** The raw text of each entry by dump ID. Closes the container. */
  public static Map<Integer, String> readAll(Container container) throws IOException {
    try (container) {
      Map<Integer, String> all = new LinkedHashMap<>();
      container.expect(withData(container), Purpose.EXACT);
      for (TocEntry entry : withData(container)) {
        all.put(entry.dumpId(), read(container, entry));
      }
      container.finish();
      return all;
    }
  }

  /** A table's text, or {@code OID=contents;} for each large object. */
  public static String read(Container container, TocEntry entry) throws IOException {
    if (entry.kind() != EntryKind.BLOBS) {
      return text(container.openRows(entry));
    }
    StringBuilder all = new StringBuilder();
    try (LargeObjects objects = container.openLargeObjects(entry)) {
      for (long oid; (oid = objects.nextOid()) != 0; ) {
        all.append(oid).append('=').append(text(objects.contents())).append(';');
      }
    }
    return all.toString();
  }

  public static String text(ByteRuns runs) throws IOException {
    try (runs) {
      return new String(new RunsStream(runs).readAllBytes(), Encoding.RAW);
    }
  }
}
