package dev.pgleap.format;

import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.stream.Stream;

/**
 * The large objects that the table of contents creates for one {@code BLOBS} entry, which shows
 * when a list of them was cut short or an OID has changed. A count and a sum take no memory.
 *
 * @param count 0 if the archive does not say, as one of the data section alone may not
 */
record DeclaredObjects(long count, long oidSum) {
  static DeclaredObjects of(Toc toc, TocEntry blobs) {
    Stream<String> oids =
        toc.header().version().since(16)
            ? blobs.dependencies().stream()
                .distinct()
                .map(toc::find)
                .filter(entry -> entry != null && entry.kind() == EntryKind.BLOB_METADATA)
                .flatMap(entry -> entry.definition().lines())
            : toc.entries().stream()
                .filter(entry -> entry.kind() == EntryKind.BLOB)
                .map(TocEntry::tag);
    var declared = oids.mapToLong(MemberNames::oid).summaryStatistics();
    return new DeclaredObjects(declared.getCount(), declared.getSum());
  }
}
