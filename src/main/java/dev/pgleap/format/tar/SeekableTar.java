package dev.pgleap.format.tar;

import static java.util.Objects.requireNonNull;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Block;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.RangeText;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredEntry;
import dev.pgleap.format.StoredRange;
import dev.pgleap.io.Cursor;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A tar that can be read at any position. Its headers are scanned as far as is needed. */
final class SeekableTar extends Container {
  /** Salvage finds entries that others must not, so it has a scan of its own. */
  private final Map<Boolean, TarScanner> scanners = new HashMap<>();

  SeekableTar(ArchiveFile file, Toc toc, boolean tocEnded) {
    super(ArchiveFormat.TAR, file, toc, () -> tocEnded);
  }

  @Override
  public synchronized ReadSession begin(List<TocEntry> entries, ReadPurpose purpose)
      throws IOException {
    boolean salvaging = purpose == ReadPurpose.SALVAGE;
    TarScanner scanner = scanners.get(salvaging);
    if (scanner == null) {
      Cursor cursor = scanners.isEmpty() ? file.cursor() : file.input().cursor(0);
      cursor.moveTo(0);
      scanner = new TarScanner(toc, new TarMembers(file.input(), cursor), false);
      scanner.setSalvaging(salvaging);
      scanners.put(salvaging, scanner);
    }
    return new SeekableSession(scanner);
  }

  private final class SeekableSession extends ReadSession {
    private final TarScanner scanner;

    SeekableSession(TarScanner scanner) {
      super(SeekableTar.this);
      this.scanner = scanner;
    }

    @Override
    protected StoredEntry open(TocEntry entry) throws IOException {
      Cursor cursor = file.input().cursor(scanner.find(entry).start());
      try {
        Block block =
            new TarEntryReader(toc, entry, new TarMembers(file.input(), cursor), consumed);
        return StoredEntry.inFile(block, name(), Codec.NONE);
      } catch (IOException e) {
        cursor.close();
        throw e;
      }
    }

    @Override
    public long storedSize(TocEntry entry) throws IOException {
      TarScanner.Extent extent = scanner.find(entry);
      return extent.end() - extent.start();
    }

    @Override
    public List<StoredRange> ranges(TocEntry entry, long maxBytes) throws IOException {
      try (Cursor cursor = file.input().cursor(scanner.find(entry).start())) {
        TarMembers members = new TarMembers(file.input(), cursor);
        TarMembers.Member member = requireNonNull(members.peek());
        members.enter(member, toc.describeData(entry));
        long start = members.position();
        long end = start + member.size();
        return RangeText.cut(
            file.input(),
            new StoredRange(null, size(), start, end, Codec.NONE, false, true),
            maxBytes);
      }
    }

    @Override
    protected void addLayoutFindings(LayoutFindings findings) throws IOException {
      scanner.checkLayout(findings);
    }
  }
}
