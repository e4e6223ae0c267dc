package dev.pgleap.format;

import dev.pgleap.api.ArchiveFormat;
import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.codec.Decoders;
import dev.pgleap.codec.Unwrapped;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.EntryData;
import dev.pgleap.toc.DataEntries;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds decoding and the end checks, which all formats share, to one format's storage. */
final class DecodingContainer implements Container {
  private final String name;
  private final ArchiveFormat format;
  private final Toc toc;
  private final Storage storage;
  private final Decoders decoders;
  private final @Nullable Unwrapped wrapping;

  private final TocEnd tocEnd;
  private @Nullable List<CorruptArchiveException> tocDamage;

  /** Tells whether the last entry is followed by what the format calls for. A pipe may block. */
  @FunctionalInterface
  interface TocEnd {
    boolean isSound() throws IOException;
  }

  /** Whether every stream opened so far has a checksum of its own. */
  private volatile boolean checksummed = true;

  DecodingContainer(
      String name,
      ArchiveFormat format,
      Toc toc,
      TocEnd tocEnd,
      Storage storage,
      Decoders decoders,
      @Nullable Unwrapped wrapping) {
    this.name = name;
    this.format = format;
    this.toc = toc;
    this.tocEnd = tocEnd;
    this.storage = storage;
    this.decoders = decoders;
    this.wrapping = wrapping;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public ArchiveFormat format() {
    return format;
  }

  @Override
  public Toc toc() {
    return toc;
  }

  @Override
  public synchronized List<CorruptArchiveException> tocDamage() throws IOException {
    if (tocDamage == null) {
      List<CorruptArchiveException> found = new ArrayList<>(DataEntries.contradictions(toc, name));
      if (!tocEnd.isSound()) {
        String problem =
            "the table of contents may have lost entries: unknown bytes follow the %s that it counts"
                .formatted(toc.entries().size());
        found.add(new CorruptArchiveException(name, toc.layout().end(), problem));
      }
      tocDamage = found.stream().map(this::explained).toList();
    }
    return tocDamage;
  }

  @Override
  public long size() {
    return storage.size();
  }

  @Override
  public boolean forwardOnly() {
    return storage.forwardOnly();
  }

  @Override
  public void expect(List<TocEntry> entries, Purpose purpose) throws IOException {
    storage.expect(entries, purpose);
  }

  @Override
  public void allowRereading() {
    storage.allowRereading();
  }

  @Override
  public EntryData openRows(TocEntry entry) throws IOException {
    return Terminated.check(decoded(open(entry), entry, 0), entry);
  }

  @Override
  public LargeObjects openLargeObjects(TocEntry entry) throws IOException {
    DeclaredObjects declared = DeclaredObjects.of(toc, entry);
    return new DecodedObjects(open(entry), entry, declared);
  }

  @Override
  public long storedSize(TocEntry entry) throws IOException {
    return entry.hasData() ? storage.storedSize(entry) : 0;
  }

  @Override
  public long measure(TocEntry entry) throws IOException {
    if (!entry.hasData()) {
      return 0;
    }
    long size = forwardOnly() ? 0 : storedSize(entry);
    // No bytes at a recorded offset means that the file ends before it, which reading reports.
    if (size > 0) {
      return size;
    }
    long before = storedBytesRead();
    try (StoredEntry stored = open(entry)) {
      do {
        while (stored.next() != null) {
          // Only the count of bytes is wanted.
        }
      } while (stored.nextOid() != 0);
    }
    return storedBytesRead() - before;
  }

  @Override
  public long storedBytesRead() {
    return storage.storedBytesRead();
  }

  @Override
  public long knownOffset(TocEntry entry) throws IOException {
    return storage.knownOffset(entry);
  }

  @Override
  public void finish() throws IOException {
    if (wrapping != null && (!checksummed || wrapping.damage() != null)) {
      wrapping.finish();
    }
  }

  @Override
  public void checkWrapping() throws IOException {
    if (wrapping != null) {
      wrapping.finish();
    }
  }

  @Override
  public boolean checksummedOnlyAtEnd() {
    return wrapping != null && toc.header().compression() != Compression.GZIP;
  }

  @Override
  public LayoutReport checkLayout() throws IOException {
    List<CorruptArchiveException> damage = new ArrayList<>(tocDamage());
    List<String> warnings = new ArrayList<>();
    if (format == ArchiveFormat.TAR && toc.header().compression() != Compression.NONE) {
      damage.add(
          new CorruptArchiveException(
              name,
              0,
              "the header claims compression, which a tar archive never has",
              "pg_restore refuses this archive; restore it with pgleap"));
    }
    try {
      storage.checkLayout(damage, warnings);
    } catch (CorruptArchiveException e) {
      damage.add(e);
    }
    try {
      checkWrapping();
    } catch (CorruptArchiveException e) {
      damage.add(e);
    }
    return new LayoutReport(damage, List.copyOf(warnings), checksummed);
  }

  @Override
  public CustomStorage custom(String action) throws PgleapException {
    if (storage instanceof CustomStorage custom) {
      return custom;
    }
    throw new PgleapException(
        "%s is not a custom archive, so there is nothing to %s".formatted(name, action),
        "the tables of a directory or tar archive can be reached directly as it is");
  }

  @Override
  public void close() throws IOException {
    try (decoders) {
      storage.close();
    }
  }

  private StoredEntry open(TocEntry entry) throws IOException {
    if (entry.location() instanceof DataLocation.None) {
      throw damagedEntry(entry, "gives no place for " + toc.describeData(entry));
    }
    try {
      return storage.open(entry);
    } catch (CorruptArchiveException e) {
      // Damage on the way to an entry names the entry that it is in, not the one wanted.
      boolean named = e.problem().contains(toc.describeData(entry));
      String problem = "cannot reach " + toc.describeData(entry) + ": " + e.problem();
      throw explained(named ? e : new CorruptArchiveException(e.file(), e.offset(), problem));
    }
  }

  private CorruptArchiveException damagedEntry(TocEntry entry, String problem) {
    long offset = toc.layout().entryEnd(toc.indexOf(entry.dumpId()));
    return new CorruptArchiveException(name, offset, "the table of contents " + problem);
  }

  private EntryData decoded(StoredEntry stored, TocEntry entry, long oid) {
    if (!stored.codec().checksummed()) {
      checksummed = false;
    }
    return decoders.decode(stored.codec(), new StoredStream(stored, entry, oid));
  }

  private CorruptArchiveException explained(CorruptArchiveException damage) {
    return wrapping == null ? damage : wrapping.explain(damage);
  }

  /** The current stream of an entry: a table's only one, or with an OID that of a large object. */
  private final class StoredStream implements EntryData {
    private final StoredEntry stored;
    private final TocEntry entry;
    private final long oid;

    StoredStream(StoredEntry stored, TocEntry entry, long oid) {
      this.stored = stored;
      this.entry = entry;
      this.oid = oid;
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException {
      try {
        return stored.next();
      } catch (CorruptArchiveException e) {
        throw explained(e);
      }
    }

    @Override
    public CorruptArchiveException damaged(String problem) {
      String subject = oid == 0 ? toc.describeData(entry) : "large object " + oid;
      return explained(
          new CorruptArchiveException(
              stored.file(), stored.position(), "in " + subject + ", " + problem));
    }

    @Override
    public void close() throws IOException {
      if (oid == 0) {
        stored.close();
      }
    }
  }

  /** Also checks, after the last object, that they were the declared ones. */
  private final class DecodedObjects implements LargeObjects {
    private final StoredEntry stored;
    private final TocEntry entry;
    private final DeclaredObjects declared;
    private long oid;
    private long count;
    private long oidSum;

    DecodedObjects(StoredEntry stored, TocEntry entry, DeclaredObjects declared) {
      this.stored = stored;
      this.entry = entry;
      this.declared = declared;
    }

    @Override
    public long nextOid() throws IOException {
      try {
        oid = stored.nextOid();
      } catch (CorruptArchiveException e) {
        throw explained(e);
      }
      if (oid != 0) {
        count++;
        oidSum += oid;
      } else if (declared.count() > 0 && !declared.equals(new DeclaredObjects(count, oidSum))) {
        String problem = "the %s stored objects are not the %s that the table of contents lists";
        throw new StoredStream(stored, entry, 0)
            .damaged(problem.formatted(count, declared.count()));
      }
      return oid;
    }

    @Override
    public ByteRuns contents() {
      return decoded(stored, entry, oid);
    }

    @Override
    public void close() throws IOException {
      stored.close();
    }
  }
}
