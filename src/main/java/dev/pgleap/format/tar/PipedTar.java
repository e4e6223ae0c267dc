package dev.pgleap.format.tar;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Block;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.PipeBacklog;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredEntry;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A tar that only goes forward. The entry at the head of the pipe is read straight from it; what is
 * still wanted of it when a later one is opened waits in a {@link PipeBacklog}.
 */
final class PipedTar extends Container {
  private final PipeBacklog backlog;
  private final AtomicLong delivered = new AtomicLong();

  /** The entries that open sessions have announced. */
  private final Set<Integer> expected = ConcurrentHashMap.newKeySet();

  // Guarded by the backlog's lock.
  private final TarMembers members;
  private final TarScanner scanner;
  private final Set<Integer> reached = new HashSet<>();

  PipedTar(ArchiveFile file, Toc toc, boolean tocEnded, TarMembers afterToc) {
    super(ArchiveFormat.TAR, file, toc, () -> tocEnded);
    members = afterToc;
    scanner = new TarScanner(toc, afterToc, true);
    backlog = new PipeBacklog(name(), file.input().context().buffers(), delivered);
  }

  @Override
  public ReadSession begin(List<TocEntry> entries, ReadPurpose purpose) {
    entries.forEach(entry -> expected.add(entry.dumpId()));
    return new PipedSession(entries, purpose == ReadPurpose.SALVAGE);
  }

  @Override
  protected void closeInput() throws IOException {
    try (backlog) {
      super.closeInput();
    }
  }

  /** Takes a run or an entry's header out of the pipe; false at the end. */
  private boolean step(boolean salvaging) throws IOException {
    scanner.setSalvaging(salvaging);
    try {
      if (backlog.drainOneRun()) {
        return true;
      }
    } catch (CorruptArchiveException damage) {
      // The reader of that entry gets it, and the scan goes on.
    }
    TocEntry entry = scanner.next();
    if (entry == null) {
      return false;
    }
    reached.add(entry.dumpId());
    if (expected.contains(entry.dumpId())) {
      backlog.keep(entry.dumpId(), new TarEntryReader(toc, entry, members, new AtomicLong()));
    } else {
      scanner.skipEntry(entry);
    }
    return true;
  }

  private final class PipedSession extends ReadSession {
    private final List<TocEntry> entries;
    private final boolean salvaging;
    private final long deliveredBefore = delivered.get();
    private volatile boolean rereading;

    PipedSession(List<TocEntry> entries, boolean salvaging) {
      super(PipedTar.this);
      this.entries = entries;
      this.salvaging = salvaging;
    }

    @Override
    protected StoredEntry open(TocEntry entry) throws IOException {
      int id = entry.dumpId();
      expected.add(id);
      Block block =
          backlog.advance(
              () -> !reached.contains(id) && step(salvaging),
              () -> {
                if (!reached.contains(id)) {
                  throw scanner.missing(entry);
                }
                return backlog
                    .open(id, rereading)
                    .orElseThrow(() -> backlog.gonePast(toc.describeData(entry)));
              });
      return StoredEntry.inFile(block, name(), Codec.NONE);
    }

    @Override
    public long storedSize(TocEntry entry) {
      return -1;
    }

    @Override
    public void allowRereading() {
      rereading = true;
    }

    @Override
    public long storedBytesRead() {
      return delivered.get() - deliveredBefore;
    }

    @Override
    protected void addLayoutFindings(LayoutFindings findings) throws IOException {
      backlog.advance(
          () -> step(salvaging),
          () -> {
            scanner.checkLayout(findings);
            return findings;
          });
    }

    @Override
    public void close() {
      entries.forEach(entry -> expected.remove(entry.dumpId()));
    }
  }
}
