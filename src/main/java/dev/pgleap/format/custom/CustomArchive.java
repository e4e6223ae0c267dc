package dev.pgleap.format.custom;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.RangeText;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredEntry;
import dev.pgleap.format.StoredRange;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.format.custom.locate.TrailingBytes;
import dev.pgleap.io.Input;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The blocks of a custom archive: see formats/custom.md. */
public final class CustomArchive extends Container {
  private final DataArea area;

  private CustomArchive(ArchiveFile file, Toc toc, DataArea area) {
    super(ArchiveFormat.CUSTOM, file, toc, area::followsToc);
    this.area = area;
  }

  /** The file's cursor has just read the table of contents. */
  public static Container open(ArchiveFile file, Toc toc, ReadOptions options) {
    return new CustomArchive(file, toc, new DataArea(file.input(), file.cursor(), toc, options));
  }

  /** Refuses another format, for which {@code action} is the verb. */
  public static CustomArchive require(Container container, String action) throws PgleapException {
    if (container instanceof CustomArchive custom) {
      return custom;
    }
    throw new PgleapException(
        "%s is not a custom archive, so there is nothing to %s".formatted(container.name(), action),
        "the tables of a directory or tar archive can be reached directly as it is");
  }

  public Input input() {
    return file.input();
  }

  public DataArea area() {
    return area;
  }

  @Override
  public ReadSession begin(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    if (toc.header().compression() == Compression.GZIP
        && size() - toc.layout().end() >= Input.WORTH_TUNING
        && !entries.isEmpty()
        && entries.size() >= toc.entries().stream().filter(TocEntry::hasData).count()) {
      file.decoders().prepareForMuchGzip();
    }
    area.expect(entries, purpose);
    return new Session(entries);
  }

  @Override
  protected void closeInput() throws IOException {
    area.close();
  }

  private final class Session extends ReadSession {
    private final List<TocEntry> entries;
    private final long readBefore = area.storedBytesRead();
    private final AtomicInteger furthestOpened = new AtomicInteger(-1);

    Session(List<TocEntry> entries) {
      super(CustomArchive.this);
      this.entries = entries;
    }

    @Override
    protected StoredEntry open(TocEntry entry) throws IOException {
      furthestOpened.accumulateAndGet(toc.indexOf(entry.dumpId()), Math::max);
      return StoredEntry.inFile(
          area.open(entry), name(), Codec.ofCustom(toc.header().compression()));
    }

    @Override
    public long storedSize(TocEntry entry) throws IOException {
      return area.storedSize(entry);
    }

    @Override
    public List<StoredRange> ranges(TocEntry entry, long maxBytes) throws IOException {
      if (!area.hasStandardFraming()) {
        return List.of();
      }
      long block = area.offset(entry);
      long end = block + area.storedSize(entry);
      Codec codec = Codec.ofCustom(toc.header().compression());
      long start = block + DataArea.BLOCK_HEADER_BYTES;
      return RangeText.cut(
          file.input(), new StoredRange(null, size(), start, end, codec, true, true), maxBytes);
    }

    @Override
    public boolean forwardOnly() {
      return area.forwardOnly();
    }

    @Override
    public boolean mustWalk() {
      return area.mustWalkFor(entries);
    }

    @Override
    public void allowRereading() {
      area.allowRereading();
    }

    @Override
    public long storedBytesRead() {
      return area.storedBytesRead() - readBefore;
    }

    /** The recorded offset, or that of a block passed on the way to one opened earlier. */
    @Override
    public long knownOffset(TocEntry entry) throws IOException {
      if (entry.location() instanceof DataLocation.At at) {
        return at.offset();
      }
      boolean passed = toc.indexOf(entry.dumpId()) < furthestOpened.get();
      return entry.hasData() && passed && !forwardOnly() ? area.offset(entry) : 0;
    }

    @Override
    protected void addLayoutFindings(LayoutFindings findings) throws IOException {
      for (TocEntry entry : toc.entries()) {
        if (entry.hasData() && entry.location() instanceof DataLocation.At recorded) {
          long found = area.offset(entry);
          if (found != recorded.offset()) {
            String problem =
                "the data of %s is recorded as lying at byte %s, but starts here"
                    .formatted(toc.displayName(entry), recorded.offset());
            findings.add(new CorruptArchiveException(name(), found, problem));
          }
        }
      }
      TrailingBytes trailing = area.trailingBytes();
      if (trailing.kind() == TrailingBytes.Kind.ANOTHER_DUMP) {
        findings.anotherDumpAt(trailing.offset());
      } else if (trailing.kind() != TrailingBytes.Kind.NOTHING) {
        String problem =
            trailing.kind() == TrailingBytes.Kind.DAMAGED_SECOND_TOC
                ? "the second table of contents, which follows all data, is cut short or changed"
                : "bytes that belong to no entry follow the last one";
        findings.add(new CorruptArchiveException(name(), trailing.offset(), problem));
      }
    }
  }
}
