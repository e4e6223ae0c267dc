package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.codec.Codec;
import dev.pgleap.format.custom.locate.Backlog;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.Input;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A tar that only goes forward. The entry at the head of the pipe is read straight from it; what is
 * still wanted of it when a later one is opened waits in a {@link Backlog}.
 */
final class PipedTar implements Storage {
  private final Input input;
  private final Toc toc;
  private final Backlog backlog;
  private final AtomicLong consumed = new AtomicLong();

  // Guarded by the backlog's lock.
  private final TarMembers members;
  private final TarScanner scanner;
  private final Set<Integer> expected = new HashSet<>();
  private final Set<Integer> reached = new HashSet<>();
  private final Map<Integer, Backlog.Stored> kept = new HashMap<>();
  private boolean headIsKept;
  private boolean rereading;

  PipedTar(Input input, TarMembers afterToc, Toc toc) {
    this.input = input;
    this.toc = toc;
    members = afterToc;
    scanner = new TarScanner(toc, afterToc, true);
    backlog = new Backlog(input.name(), input.context().buffers(), consumed);
  }

  @Override
  public boolean forwardOnly() {
    return true;
  }

  @Override
  public void expect(List<TocEntry> entries, Purpose purpose) {
    backlog.lock();
    try {
      entries.forEach(entry -> expected.add(entry.dumpId()));
      if (purpose == Purpose.SALVAGE) {
        scanner.salvage();
      }
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public void allowRereading() {
    backlog.lock();
    try {
      rereading = true;
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public StoredEntry open(TocEntry entry) throws IOException {
    int id = entry.dumpId();
    backlog.lock();
    try {
      expected.add(id);
      while (!reached.contains(id)) {
        if (!step()) {
          throw scanner.missing(entry);
        }
        // The lock is fair, so this lets the readers of earlier entries carry on.
        backlog.unlock();
        backlog.lock();
      }
      Backlog.Stored stored = rereading ? kept.get(id) : kept.remove(id);
      if (stored == null) {
        throw new PgleapException(
            "%s cannot seek, and has gone past %s".formatted(input.name(), toc.describeData(entry)),
            "save the archive to a file and read that");
      }
      return new StoredEntry.InFile(stored.open(rereading), input.name(), Codec.NONE);
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public long storedSize(TocEntry entry) {
    return -1;
  }

  @Override
  public long storedBytesRead() {
    return consumed.get();
  }

  @Override
  public void checkLayout(List<CorruptArchiveException> damage, List<String> warnings)
      throws IOException {
    backlog.lock();
    try {
      while (step()) {
        // The end can only be judged once it is reached.
      }
      scanner.checkEnd(damage, warnings);
    } finally {
      backlog.unlock();
    }
  }

  @Override
  public void close() throws IOException {
    try (backlog) {
      input.close();
    }
  }

  /** Takes a run or an entry's header out of the pipe; false at the end. */
  private boolean step() throws IOException {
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
      TarEntryReader reader = new TarEntryReader(toc, entry, members, bytes -> {}, () -> {});
      kept.put(entry.dumpId(), backlog.begin(reader));
    } else {
      scanner.skipEntry(entry);
    }
    return true;
  }
}
