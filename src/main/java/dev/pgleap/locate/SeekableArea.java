package dev.pgleap.locate;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The blocks of an archive that can be read at any position. */
final class SeekableArea implements DataArea, ChunkReader.Owner {
  private final Input input;
  private final Framing framing;
  private final long[] starts;
  private final AtomicLong consumed = new AtomicLong();

  SeekableArea(Input input, Cursor afterToc, Toc toc) {
    this.input = input;
    afterToc.close();
    framing = new Framing(input.name(), toc);
    starts = new long[framing.count() + 1];
    starts[0] = toc.layout().end();
    for (int block = 0; block < framing.count(); block++) {
      if (framing.entry(block).location() instanceof DataLocation.At at) {
        starts[block] = at.offset();
      }
    }
  }

  private synchronized long find(int goal) throws IOException {
    int block = goal;
    while (starts[block] == 0) {
      block--;
    }
    try (Cursor cursor = input.cursor(starts[block])) {
      Chain chain = new Chain(framing, cursor, SkipStrategy.HYBRID);
      for (; block < goal; block++) {
        if (chain.enter(block)) {
          chain.crossBlock(block, framing.largeObjects(block), Long.MAX_VALUE);
        }
        starts[block + 1] = cursor.position();
      }
    }
    return starts[goal];
  }

  @Override
  public void expect(List<TocEntry> entries, Purpose purpose) {}

  @Override
  public void allowRereading() {}

  @Override
  public Block open(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    long start = find(block);
    Cursor cursor = input.cursor(start);
    framing.readHeader(cursor, block);
    return new ChunkReader(
        framing, block, cursor, start, Long.MAX_VALUE, input.engine().buffers(), this);
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    int block = framing.blockOf(entry);
    return find(block + 1) - find(block);
  }

  @Override
  public long offset(TocEntry entry) throws IOException {
    return find(framing.blockOf(entry));
  }

  @Override
  public Leftover leftover() throws IOException {
    try (Cursor cursor = input.cursor(find(framing.count()))) {
      return SecondToc.leftover(cursor, framing);
    }
  }

  @Override
  public void writeIndex(Path file) throws IOException {
    throw new PgleapException("indexes cannot be written yet", null);
  }

  @Override
  public long storedBytesRead() {
    return consumed.get();
  }

  @Override
  public void consumed(long bytes) {
    consumed.addAndGet(bytes);
  }

  @Override
  public synchronized void ended(int block, Cursor cursor) {
    starts[block + 1] = cursor.position();
  }

  @Override
  public void released(Cursor cursor) {
    cursor.close();
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
