package dev.pgleap.format;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/**
 * The large objects of one {@code BLOBS} entry, in stored order. After the last one, their count
 * and the sum of their OIDs are compared with the table of contents. That takes no memory, and
 * shows a list that was cut short or an OID that has changed.
 */
public final class LargeObjects implements Closeable {
  private final ReadSession session;
  private final StoredEntry stored;
  private final TocEntry entry;
  private final LongSummaryStatistics seen = new LongSummaryStatistics();
  private long oid;

  LargeObjects(ReadSession session, StoredEntry stored, TocEntry entry) {
    this.session = session;
    this.stored = stored;
    this.entry = entry;
  }

  /** Moves to the next object and returns its unsigned OID, or 0 after the last. */
  public long nextOid() throws IOException {
    try {
      oid = stored.block().nextOid();
    } catch (CorruptArchiveException e) {
      throw session.container().file.explain(e);
    }
    if (oid != 0) {
      seen.accept(oid);
      return oid;
    }
    LongSummaryStatistics declared = declaredOids().mapToLong(MemberNames::oid).summaryStatistics();
    // An archive of the data section alone may declare none.
    if (declared.getCount() > 0
        && (declared.getCount() != seen.getCount() || declared.getSum() != seen.getSum())) {
      String problem = "the %s stored objects are not the %s that the table of contents lists";
      throw session.damagedContents(
          stored, entry, 0, problem.formatted(seen.getCount(), declared.getCount()));
    }
    return 0;
  }

  /** The decoded contents of the current object; close them before moving on. */
  public ByteRuns contents() {
    return session.decode(stored, entry, oid);
  }

  @Override
  public void close() throws IOException {
    stored.block().close();
  }

  private Stream<String> declaredOids() {
    Toc toc = session.toc();
    return toc.header().version().since(16)
        ? entry.dependencies().stream()
            .distinct()
            .map(toc::find)
            .filter(other -> other != null && other.kind() == EntryKind.BLOB_METADATA)
            .flatMap(metadata -> metadata.definition().lines())
        : toc.entries().stream().filter(other -> other.kind() == EntryKind.BLOB).map(TocEntry::tag);
  }
}
