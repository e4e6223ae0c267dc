package dev.pgleap.export;

import dev.pgleap.api.ColumnType;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RowReader;
import dev.pgleap.api.SeekableSource;
import dev.pgleap.api.TableSplit;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.codec.Decoders;
import dev.pgleap.format.Container;
import dev.pgleap.format.RangeText;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredRange;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.IoContext;
import dev.pgleap.progress.Observers;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.Utf8Text;
import dev.pgleap.rows.WholeRows;
import dev.pgleap.sql.Encoding;
import dev.pgleap.store.Siblings;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Divides a table's rows into splits, and reads one in another process. */
final class Splits {
  private Splits() {}

  /** At least one, so that even a table without data tells its columns. */
  static List<TableSplit> of(Container container, StoredTable table, long maxBytes)
      throws IOException {
    List<Location> locations = new ArrayList<>();
    if (container.forwardOnly() || table.parts().isEmpty()) {
      List<Integer> all = table.data().stream().map(TocEntry::dumpId).toList();
      locations.add(new Entries(table.name(), all, 0));
    } else {
      try (ReadSession session = container.begin(table.data(), ReadPurpose.OUTPUT)) {
        for (StoredTable.Part part : table.parts()) {
          locations.addAll(locate(session, table, part, maxBytes));
        }
      }
    }
    return locations.stream()
        .<TableSplit>map(location -> new Split(table.columns(), table.types(), location))
        .toList();
  }

  private static List<? extends Location> locate(
      ReadSession session, StoredTable table, StoredTable.Part part, long maxBytes)
      throws IOException {
    TocEntry data = part.data();
    List<StoredRange> ranges =
        data.copyStatement().isEmpty() ? List.of() : session.ranges(data, maxBytes);
    if (ranges.isEmpty()) {
      long size = Math.max(0, session.storedSize(data));
      return List.of(new Entries(table.name(), List.of(data.dumpId()), size));
    }
    Toc toc = session.toc();
    List<Bytes> located = new ArrayList<>();
    for (StoredRange range : ranges) {
      String name =
          toc.displayName(data) + (located.isEmpty() ? "" : " from byte " + range.start());
      located.add(
          new Bytes(name, toc.encoding().name(), part.fields().size(), part.places(), range));
    }
    return located;
  }

  private record Split(List<String> columns, List<ColumnType> types, Location location)
      implements TableSplit {
    @Override
    public long storedBytes() {
      return location.size();
    }

    @Override
    public RowReader open(SeekableSource archive, List<ColumnType> wanted) throws IOException {
      try {
        if (wanted.size() != columns.size()) {
          throw new IllegalArgumentException("a type is needed for each of " + columns);
        }
        return location.open(new Siblings(archive), columns, List.copyOf(wanted));
      } catch (IOException | RuntimeException e) {
        archive.close();
        throw e;
      }
    }
  }

  private sealed interface Location extends Serializable {
    long size();

    TableReader open(Siblings archive, List<String> columns, List<ColumnType> types)
        throws IOException;
  }

  /** Rows that can be read without the table of contents. */
  private record Bytes(
      String name, String encoding, int width, List<Integer> places, StoredRange range)
      implements Location {
    @Override
    public long size() {
      return range.end() - range.start();
    }

    @Override
    public TableReader open(Siblings archive, List<String> columns, List<ColumnType> types)
        throws IOException {
      String member = range.member();
      ByteSource file = member == null ? archive.openFile() : archive.open(member);
      if (file.size() != range.fileSize()) {
        file.close();
        throw changed(file.name());
      }
      IoContext context = new Opener(ReadOptions.defaults()).context();
      Decoders decoders = new Decoders(context);
      EntryData text =
          decoders.decode(range.codec(), new RangeText(context.open(file), range, name));
      WholeRows rows =
          new WholeRows(Utf8Text.of(text, new Encoding(encoding)), new CopyScanner(width));
      RowSource source =
          new OnePart(new RowSource.Part(name, width, places, rows), archive, decoders);
      return new TableReader(source, file.name(), encoding, columns, types);
    }
  }

  /** Rows that only the open archive can give: INSERT statements, or any in a compressed file. */
  private record Entries(String table, List<Integer> ids, long size) implements Location {
    @Override
    public TableReader open(Siblings archive, List<String> columns, List<ColumnType> types)
        throws IOException {
      Container container = new Opener(ReadOptions.defaults()).open(archive.openFile(), archive);
      try {
        Catalog catalog = Catalog.onDemand(container.toc()).get();
        StoredTable all = new TableLookup(catalog, container, unheard -> {}).find(table);
        List<StoredTable.Part> parts =
            all.parts().stream().filter(part -> ids.contains(part.data().dumpId())).toList();
        if (parts.size() != ids.size() || !all.columns().equals(columns)) {
          throw changed(container.name());
        }
        StoredTable own = new StoredTable(all.entry(), table, columns, types, parts);
        Reading reading = Reading.begin(container, own.data(), false, 1, Observers.NONE);
        return own.reader(
            container,
            new SessionRows(reading, own, false, 0, true) {
              @Override
              public void close() throws IOException {
                try (container) {
                  super.close();
                }
              }
            });
      } catch (IOException | RuntimeException e) {
        container.close();
        throw e;
      }
    }
  }

  private static PgleapException changed(String file) {
    return new PgleapException(
        file + " has changed since its rows were located", "open the archive again");
  }

  private static final class OnePart implements RowSource {
    private final Siblings archive;
    private final Decoders decoders;
    private @Nullable Part unread;

    OnePart(Part part, Siblings archive, Decoders decoders) {
      this.unread = part;
      this.archive = archive;
      this.decoders = decoders;
    }

    @Override
    public @Nullable Part next() {
      Part part = unread;
      unread = null;
      return part;
    }

    @Override
    public void check() {}

    @Override
    public void damaged(CorruptArchiveException damage, long rowsBefore)
        throws CorruptArchiveException {
      throw damage;
    }

    @Override
    public void close() throws IOException {
      try (SeekableSource file = archive.file();
          decoders) {
        Part part = next();
        if (part != null) {
          part.rows().close();
        }
      }
    }
  }
}
