package dev.pgleap.format;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.ByteSource;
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
    return new Opener(ReadOptions.defaults()).open(path);
  }

  public static Container pipe(byte[] bytes) throws IOException {
    return new Opener(ReadOptions.defaults())
        .open(ByteSource.of(new ByteArrayInputStream(bytes), "pipe"), null);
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
    try (container;
        ReadSession session = container.begin(withData(container), ReadPurpose.EXACT)) {
      return readAll(session);
    }
  }

  public static Map<Integer, String> readAll(ReadSession session) throws IOException {
    Map<Integer, String> all = new LinkedHashMap<>();
    for (TocEntry entry : withData(session.container())) {
      all.put(entry.dumpId(), read(session, entry));
    }
    session.finish();
    return all;
  }

  /** A session that announces no entries. */
  public static ReadSession session(Container container) throws IOException {
    return container.begin(List.of(), ReadPurpose.EXACT);
  }

  public static String read(Container container, TocEntry entry) throws IOException {
    try (ReadSession session = session(container)) {
      return read(session, entry);
    }
  }

  /** A table's text, or {@code OID=contents;} for each large object. */
  public static String read(ReadSession session, TocEntry entry) throws IOException {
    if (entry.kind() != EntryKind.BLOBS) {
      return text(session.openRows(entry));
    }
    StringBuilder all = new StringBuilder();
    try (LargeObjects objects = session.openLargeObjects(entry)) {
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
