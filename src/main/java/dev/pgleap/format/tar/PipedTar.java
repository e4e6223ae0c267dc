package dev.pgleap.format.tar;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.ArchiveFile;
import dev.pgleap.format.Container;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.PipeBacklog;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.format.ReadSession;
import dev.pgleap.format.StoredEntry;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
  private final Map<Integer, PipeBacklog.Stored> kept = new HashMap<>();
  private boolean headIsKept;

  PipedTar(ArchiveFile file, Toc toc, boolean tocEnded, TarMembers afterToc) {
    super(ArchiveFormat.TAR, file, toc, () -> tocEnded);
    members = afterToc;
    scanner = new TarScanner(toc, afterToc, true);
    backlog = new PipeBacklog(name(), file.input().context().buffers(), delivered);
  }

  @Override
  public ReadSession begin(List<TocEntry> entries, ReadPurpose purpose) {
    entries.forEach(entry -> expected.add(entry.dumpId()));
    return new Session(entries, purpose == ReadPurpose.SALVAGE);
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
    if (headIsKept) {
      try {
        headIsKept = backlog.drainOneRun();
      } catch (CorruptArchiveException toldToThatEntrysReader) {
        headIsKept = false;
      }
      return true;
    }
    TocEntry entry = scanner.next();
    if (entry == null) {
      return false;
    }
    reached.add(entry.dumpId());
    headIsKept = expected.contains(entry.dumpId());
    if (headIsKept) {
      TarEntryReader reader = new TarEntryReader(toc, entry, members, new AtomicLong());
      kept.put(entry.dumpId(), backlog.begin(reader));
    } else {
      scanner.skipEntry(entry);
    }
    return true;
  }

  private final class Session extends ReadSession {
    private final List<TocEntry> entries;
    private final boolean salvaging;
    private final long deliveredBefore = delivered.get();
    private volatile boolean rereading;

    Session(List<TocEntry> entries, boolean salvaging) {
      super(PipedTar.this);
      this.entries = entries;
      this.salvaging = salvaging;
    }

    @Override
    protected StoredEntry open(TocEntry entry) throws IOException {
      int id = entry.dumpId();
      expected.add(id);
      backlog.lock();
      try {
        while (!reached.contains(id)) {
          if (!step(salvaging)) {
            throw scanner.missing(entry);
          }
          // The lock is fair, so this lets the readers of earlier entries carry on.
          backlog.unlock();
          backlog.lock();
        }
        PipeBacklog.Stored stored = rereading ? kept.get(id) : kept.remove(id);
        if (stored == null) {
          throw new PgleapException(
              "%s cannot seek, and has gone past %s".formatted(name(), toc.describeData(entry)),
              "save the archive to a file and read that");
        }
        return StoredEntry.inFile(stored.open(rereading), name(), Codec.NONE);
      } finally {
        backlog.unlock();
      }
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
      backlog.lock();
      try {
        while (step(salvaging)) {
          // The end can only be judged once it is reached.
        }
        scanner.checkLayout(findings);
      } finally {
        backlog.unlock();
      }
    }

    @Override
    public void close() {
      entries.forEach(entry -> expected.remove(entry.dumpId()));
    }
  }
}
