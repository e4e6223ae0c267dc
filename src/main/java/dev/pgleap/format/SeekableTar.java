package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A tar that can be read at any position. Its headers are scanned once, as far as is needed. */
final class SeekableTar implements Storage {
  private final Input input;
  private final Toc toc;
  private final TarMembers headers;
  private final TarScanner scanner;
  private final Map<Integer, Extent> extents = new HashMap<>();
  private final AtomicLong consumed = new AtomicLong();

  private record Extent(long start, long end) {}

  SeekableTar(Input input, Cursor cursor, Toc toc) throws IOException {
    this.input = input;
    this.toc = toc;
    cursor.moveTo(0);
    headers = new TarMembers(input.name(), cursor);
    scanner = new TarScanner(toc, headers, false);
  }

  @Override
  public long size() {
    return input.size();
  }

  @Override
  public boolean forwardOnly() {
    return false;
  }

  @Override
  public synchronized void expect(List<TocEntry> entries, Purpose purpose) {
    if (purpose == Purpose.SALVAGE) {
      scanner.salvage();
    }
  }

  @Override
  public void allowRereading() {}

  @Override
  public StoredEntry open(TocEntry entry) throws IOException {
    Cursor cursor = input.cursor(find(entry).start());
    try {
      TarMembers members = new TarMembers(input.name(), cursor);
      TarEntryReader reader =
          new TarEntryReader(toc, entry, members, consumed::addAndGet, cursor::close);
      return new StoredEntry.InFile(reader, input.name(), Codec.NONE);
    } catch (IOException e) {
      cursor.close();
      throw e;
    }
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    Extent extent = find(entry);
    return extent.end() - extent.start();
  }

  @Override
  public long storedBytesRead() {
    return consumed.get();
  }

  @Override
  public synchronized void checkLayout(List<CorruptArchiveException> damage, List<String> warnings)
      throws IOException {
    while (scanOneEntry()) {
      // The end can only be judged once it is reached.
    }
    scanner.checkEnd(damage, warnings);
  }

  @Override
  public void close() throws IOException {
    input.close();
  }

  private synchronized Extent find(TocEntry entry) throws IOException {
    Extent extent;
    while ((extent = extents.get(entry.dumpId())) == null) {
      if (!scanOneEntry()) {
        throw scanner.missing(entry);
      }
    }
    return extent;
  }

  private boolean scanOneEntry() throws IOException {
    TocEntry found = scanner.next();
    if (found != null) {
      long start = headers.nextHeader();
      scanner.skipEntry(found);
      extents.put(found.dumpId(), new Extent(start, headers.nextHeader()));
    }
    return found != null;
  }
}
