package dev.pgleap.format;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.codec.Codec;
import dev.pgleap.codec.Decoders;
import dev.pgleap.io.EntryData;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One operation's reading of an archive. Several threads may read different entries at once, in any
 * order; damage is a {@link CorruptArchiveException} that names the entry.
 */
public abstract class ReadSession implements Closeable {
  /** A format adds the stored bytes that it hands to readers. */
  protected final AtomicLong consumed = new AtomicLong();

  private final Container container;

  /** Whether every stream opened so far has a checksum of its own. */
  private volatile boolean checksummed = true;

  protected ReadSession(Container container) {
    this.container = container;
  }

  /** Finds an entry's bytes as they are stored. */
  protected abstract StoredEntry open(TocEntry entry) throws IOException;

  /** The stored size of an entry that has data, or -1 in a pipe. It may wait for a search. */
  public abstract long storedSize(TocEntry entry) throws IOException;

  /** Adds what is wrong or odd outside the entries' data, which has all been read. */
  protected abstract void addLayoutFindings(LayoutFindings findings) throws IOException;

  public final Container container() {
    return container;
  }

  public final Toc toc() {
    return container.toc();
  }

  /**
   * Whether this session only goes forward. Then an announced entry that is passed, or is still
   * being read when a later one is opened, waits in a temporary file.
   */
  public boolean forwardOnly() {
    return container.forwardOnly();
  }

  /** Whether the entries are found only by following a chain of blocks, which damage breaks. */
  public boolean mustWalk() {
    return false;
  }

  /** Lets the announced entries be opened more than once, spooling them if the input is a pipe. */
  public void allowRereading() {}

  /** Stored bytes that readers of entries have consumed so far; for progress, from any thread. */
  public long storedBytesRead() {
    return consumed.get();
  }

  /** The offset that pg_restore would print as the entry's "Data Pos" by now, or 0. */
  public long knownOffset(TocEntry entry) throws IOException {
    return 0;
  }

  /**
   * Locates a table's COPY text in input that can seek, cutting it if it is uncompressed. There are
   * no ranges if only a session can read it.
   */
  public List<StoredRange> ranges(TocEntry entry, long maxBytes) throws IOException {
    return List.of();
  }

  /** Decoded COPY or INSERT text, verbatim. A missing COPY terminator is damage. */
  public final EntryData openRows(TocEntry entry) throws IOException {
    return EndMarkerCheck.around(decode(reach(entry), entry, 0), entry);
  }

  /**
   * As {@link #openRows}, but long text is decoded on another thread. In a pipe that thread may
   * outlast an early close, so the entry must not be opened again after one.
   *
   * @param headStartBytes so much text is decoded at once, before any is asked for; often 0
   */
  public final EntryData openRowsAhead(TocEntry entry, int headStartBytes) throws IOException {
    StoredEntry stored = reach(entry);
    Decoders decoders = container.file.decoders();
    return EndMarkerCheck.around(
        decoders.decodeAhead(
            codecOf(stored), stream(stored, entry, 0), forwardOnly(), headStartBytes),
        entry);
  }

  public final LargeObjects openLargeObjects(TocEntry entry) throws IOException {
    return new LargeObjects(this, reach(entry), entry);
  }

  /** An entry's stored size, or -1. Damage is left for its reader, who can say what it costs. */
  public final long sizeIfSound(TocEntry entry) throws IOException {
    try {
      return entry.hasData() ? storedSize(entry) : 0;
    } catch (CorruptArchiveException damage) {
      return -1;
    }
  }

  /** A progress bar is not worth reading an archive twice, so this may be rough or unknown. */
  public final OptionalLong sizeWithoutScanning(List<TocEntry> entries) throws IOException {
    if (forwardOnly()) {
      return OptionalLong.empty();
    }
    if (entries.stream().anyMatch(entry -> entry.location() instanceof DataLocation.Unknown)) {
      return entries.size() == toc().entries().stream().filter(TocEntry::hasData).count()
          ? OptionalLong.of(container.size() - toc().layout().end())
          : OptionalLong.empty();
    }
    long total = 0;
    for (TocEntry entry : entries) {
      total += Math.max(0, sizeIfSound(entry));
    }
    return OptionalLong.of(total);
  }

  /** As {@link #storedSize}, but a pipe is read through the entry to tell. */
  public long measure(TocEntry entry) throws IOException {
    long size = storedSize(entry);
    // No bytes at a recorded offset means that the file ends before it, which reading reports.
    if (size > 0) {
      return size;
    }
    long before = storedBytesRead();
    try (Block block = reach(entry).block()) {
      do {
        while (block.next() != null) {
          // Only the count of bytes is wanted.
        }
      } while (block.nextOid() != 0);
    }
    return storedBytesRead() - before;
  }

  /**
   * Makes the last check on the data, once all announced entries have been read. Where only the
   * compression around an archive has a checksum, this reads to the end of the input.
   */
  public final void finish() throws IOException {
    if (!checksummed || container.file.wrappingDamage() != null) {
      checkWrapping();
    }
  }

  /**
   * Reads any compression around the archive to its end, even if the data has checksums of its own:
   * no other checksum covers the table of contents.
   */
  public void checkWrapping() throws IOException {
    container.file.checkWrapping();
  }

  /** Whether the data has no checksum but the one that {@link #finish} checks. */
  public final boolean checksummedOnlyAtEnd() {
    return container.file.wrapping() != null && toc().header().compression() != Compression.GZIP;
  }

  /** Checks all that is not an entry's data, once every entry has been read with this damage. */
  public final LayoutFindings checkLayout(List<CorruptArchiveException> known) throws IOException {
    LayoutFindings findings = new LayoutFindings(known, checksummed);
    container.tocDamage().forEach(findings::add);
    try {
      addLayoutFindings(findings);
    } catch (CorruptArchiveException e) {
      findings.add(e);
    }
    try {
      checkWrapping();
    } catch (CorruptArchiveException e) {
      findings.add(e);
    }
    return findings;
  }

  /** Gives up what a format keeps for this operation. Readers are closed by their owners. */
  @Override
  public void close() throws IOException {}

  /** The current stream of an entry: a table's only one, or with an OID that of a large object. */
  EntryData decode(StoredEntry stored, TocEntry entry, long oid) {
    return container.file.decoders().decode(codecOf(stored), stream(stored, entry, oid));
  }

  private Codec codecOf(StoredEntry stored) {
    Codec codec = stored.codec().get();
    if (!codec.checksummed()) {
      checksummed = false;
    }
    return codec;
  }

  private EntryData stream(StoredEntry stored, TocEntry entry, long oid) {
    return new EntryData() {
      @Override
      public @Nullable ByteBuffer next() throws IOException {
        try {
          return stored.block().next();
        } catch (CorruptArchiveException e) {
          throw container.file.explain(e);
        }
      }

      @Override
      public CorruptArchiveException damaged(String problem) {
        return damagedContents(stored, entry, oid, problem);
      }

      @Override
      public void close() throws IOException {
        if (oid == 0) {
          stored.block().close();
        }
      }
    };
  }

  CorruptArchiveException damagedContents(
      StoredEntry stored, TocEntry entry, long oid, String problem) {
    String subject = oid == 0 ? toc().describeData(entry) : "large object " + oid;
    return container.file.explain(
        new CorruptArchiveException(
                stored.file().get(), stored.block().position(), "in " + subject + ", " + problem)
            .in(entry.dumpId(), Kind.CONTENTS));
  }

  private StoredEntry reach(TocEntry entry) throws IOException {
    int id = entry.dumpId();
    if (entry.location() instanceof DataLocation.None) {
      String problem = "the table of contents gives no place for " + toc().describeData(entry);
      long offset = toc().layout().entryEnd(toc().indexOf(id));
      throw new CorruptArchiveException(container.name(), offset, problem).in(id, Kind.TOC_ENTRY);
    }
    try {
      return open(entry);
    } catch (CorruptArchiveException e) {
      // Damage on the way to an entry names the entry that it is in, not the one wanted.
      boolean named = e.place().filter(place -> place.entryId() == id).isPresent();
      String problem = "cannot reach " + toc().describeData(entry) + ": " + e.problem();
      throw container.file.explain(
          named ? e : LayoutFindings.quoting(problem, e).in(id, Kind.FRAMING));
    }
  }
}
