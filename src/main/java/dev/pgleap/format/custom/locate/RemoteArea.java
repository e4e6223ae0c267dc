package dev.pgleap.format.custom.locate;

import dev.pgleap.format.Block;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The blocks behind a URL. A walk there is a download, so when a restore needs one, it is made once
 * and the blocks are taken from it as from a pipe. Whatever that pass has left behind can still be
 * fetched, by the offsets that it found.
 */
final class RemoteArea implements DataArea {
  private final Input input;
  private final Toc toc;
  private final SeekableArea ranges;
  private volatile @Nullable PipedArea pass;
  private final AtomicLong readInEarlierPasses = new AtomicLong();

  RemoteArea(Input input, Cursor afterToc, Toc toc) {
    this.input = input;
    this.toc = toc;
    ranges = new SeekableArea(input, afterToc, toc);
  }

  @Override
  public synchronized void expect(List<TocEntry> entries, ReadPurpose purpose) throws IOException {
    endPass();
    ranges.expect(entries, purpose);
    if (purpose == ReadPurpose.EXACT && ranges.mustWalkFor(entries)) {
      PipedArea fresh = new PipedArea(input, input.cursor(toc.layout().end()), toc, ranges::found);
      fresh.expect(entries, purpose);
      pass = fresh;
    }
  }

  @Override
  public boolean forwardOnly() {
    return pass != null;
  }

  @Override
  public boolean mustWalkFor(List<TocEntry> entries) {
    return ranges.mustWalkFor(entries);
  }

  @Override
  public boolean followsToc() throws IOException {
    return ranges.followsToc();
  }

  /** A second download needs no disk. */
  @Override
  public void allowRereading() {}

  @Override
  public Block open(TocEntry entry) throws IOException {
    PipedArea current = pass;
    return current == null || current.hasLost(entry) ? ranges.open(entry) : current.open(entry);
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    return current().storedSize(entry);
  }

  @Override
  public long offset(TocEntry entry) throws IOException {
    return current().offset(entry);
  }

  @Override
  public TrailingBytes trailingBytes() throws IOException {
    return current().trailingBytes();
  }

  @Override
  public void writeIndex(Path file) throws IOException {
    ranges.writeIndex(file);
  }

  @Override
  public long storedBytesRead() {
    PipedArea current = pass;
    return readInEarlierPasses.get()
        + ranges.storedBytesRead()
        + (current == null ? 0 : current.storedBytesRead());
  }

  @Override
  public void close() throws IOException {
    try (ranges) {
      PipedArea current = pass;
      if (current != null) {
        current.discardBacklog();
      }
    }
  }

  private DataArea current() {
    PipedArea current = pass;
    return current == null ? ranges : current;
  }

  private void endPass() throws IOException {
    PipedArea old = pass;
    if (old != null) {
      pass = null;
      readInEarlierPasses.addAndGet(old.storedBytesRead());
      old.discardBacklog();
    }
  }
}
