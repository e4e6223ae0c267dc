package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.format.custom.locate.TrailingBytes;
import dev.pgleap.io.Input;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The blocks of a custom archive: see formats/custom.md. */
public final class CustomStorage implements Storage {
  private final Input input;
  private final Toc toc;
  private final DataArea area;
  private final AtomicInteger furthestOpened = new AtomicInteger(-1);

  CustomStorage(Input input, Toc toc, DataArea area) {
    this.input = input;
    this.toc = toc;
    this.area = area;
  }

  public Input input() {
    return input;
  }

  public DataArea area() {
    return area;
  }

  @Override
  public long size() {
    return input.size();
  }

  @Override
  public boolean forwardOnly() {
    return area.forwardOnly();
  }

  @Override
  public void expect(List<TocEntry> entries, Purpose purpose) throws IOException {
    area.expect(entries, purpose);
  }

  @Override
  public void allowRereading() {
    area.allowRereading();
  }

  @Override
  public StoredEntry open(TocEntry entry) throws IOException {
    furthestOpened.accumulateAndGet(toc.indexOf(entry.dumpId()), Math::max);
    return new StoredEntry.InFile(
        area.open(entry), input.name(), Codec.ofCustom(toc.header().compression()));
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    return area.storedSize(entry);
  }

  @Override
  public long storedBytesRead() {
    return area.storedBytesRead();
  }

  @Override
  public long knownOffset(TocEntry entry) throws IOException {
    if (entry.location() instanceof DataLocation.At at) {
      return at.offset();
    }
    boolean passed = toc.indexOf(entry.dumpId()) < furthestOpened.get();
    return entry.hasData() && passed && !forwardOnly() ? area.offset(entry) : 0;
  }

  @Override
  public void checkLayout(List<CorruptArchiveException> damage, List<String> warnings)
      throws IOException {
    for (TocEntry entry : toc.entries()) {
      if (entry.hasData() && entry.location() instanceof DataLocation.At recorded) {
        long found = area.offset(entry);
        if (found != recorded.offset()) {
          String problem = "the data of %s is recorded as lying at byte %s, but starts here";
          damage.add(damaged(found, problem.formatted(toc.displayName(entry), recorded.offset())));
        }
      }
    }
    TrailingBytes trailingBytes = area.trailingBytes();
    switch (trailingBytes.kind()) {
      case NOTHING -> {}
      case ANOTHER_DUMP -> warnings.add(LayoutReport.anotherDump(trailingBytes.offset()));
      case DAMAGED_SECOND_TOC ->
          damage.add(
              damaged(
                  trailingBytes.offset(),
                  "the second table of contents, which follows all data, is cut short or changed"));
      case UNKNOWN_BYTES ->
          damage.add(
              damaged(trailingBytes.offset(), "bytes that belong to no entry follow the last one"));
    }
  }

  @Override
  public void close() throws IOException {
    area.close();
  }

  private CorruptArchiveException damaged(long offset, String problem) {
    return new CorruptArchiveException(input.name(), offset, problem);
  }
}
