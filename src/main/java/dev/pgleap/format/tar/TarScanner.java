package dev.pgleap.format.tar;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.format.MemberNames;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a tar's entries in one pass over its headers. Threads may share {@link #find}. */
final class TarScanner {
  private static final String ANY_OBJECT = "blob_*.dat";

  private final Toc toc;
  private final TarMembers members;

  /** The entries with data, by the names that their first member can have. */
  private final Map<String, TocEntry> byFirstMember = new HashMap<>();

  private final Set<Integer> unseen = new HashSet<>();
  private final Map<Integer, Extent> extents = new HashMap<>();
  private boolean salvaging;
  private boolean pastToc;
  private boolean ended;
  private @Nullable CorruptArchiveException damage;

  /** Where all members of an entry lie. */
  record Extent(long start, long end) {}

  TarScanner(Toc toc, TarMembers members, boolean pastToc) {
    this.toc = toc;
    this.members = members;
    this.pastToc = pastToc;
    for (TocEntry entry : toc.entries()) {
      if (entry.hasData()) {
        unseen.add(entry.dumpId());
        byFirstMember.put(MemberNames.of(toc, entry), entry);
      }
      if (entry.hasData() && entry.kind() == EntryKind.BLOBS) {
        String firstOid = entry.tag().split("\\.", 2)[0];
        boolean grouped = toc.header().version().since(16);
        byFirstMember.put(grouped ? "blob_" + firstOid + ".dat" : ANY_OBJECT, entry);
      }
    }
  }

  /** Says whether to look for the next sound header after a damaged one. */
  void setSalvaging(boolean salvaging) {
    this.salvaging = salvaging;
  }

  /** Stops at the first member of the next entry; null when no more can be found. */
  @Nullable TocEntry next() throws IOException {
    for (TarMembers.Member member; (member = peek()) != null; members.skip(member)) {
      TocEntry entry = byFirstMember.get(member.name());
      if (entry == null && MemberNames.oidInName(member.name()) != 0) {
        entry = byFirstMember.get(ANY_OBJECT);
      }
      if (entry != null && unseen.remove(entry.dumpId())) {
        return entry;
      }
      pastToc |= member.name().equals(MemberNames.TOC);
    }
    return null;
  }

  /** Scans as far as is needed, without stopping for any entry's data. */
  synchronized Extent find(TocEntry entry) throws IOException {
    Extent extent;
    while ((extent = extents.get(entry.dumpId())) == null) {
      if (!skipNextEntry()) {
        throw missing(entry);
      }
    }
    return extent;
  }

  /** Gives false when no more can be found. */
  private boolean skipNextEntry() throws IOException {
    TocEntry found = next();
    if (found != null) {
      long start = members.nextHeader();
      skipEntry(found);
      extents.put(found.dumpId(), new Extent(start, members.nextHeader()));
    }
    return found != null;
  }

  /** Goes past the members of the entry that {@link #next} gave. */
  void skipEntry(TocEntry entry) throws IOException {
    TarMembers.Member member;
    while ((member = peek()) != null && MemberNames.oidInName(member.name()) != 0) {
      members.skip(member);
    }
    if (member != null && member.name().equals(MemberNames.of(toc, entry))) {
      members.skip(member);
    }
  }

  /** Says why an entry was not found. */
  CorruptArchiveException missing(TocEntry entry) {
    CorruptArchiveException missing = members.lacks(toc, entry);
    return damage == null
        ? missing
        : LayoutFindings.quoting(missing.problem() + ": " + damage.problem(), damage)
            .in(entry.dumpId(), Kind.FRAMING);
  }

  /** Checks what no entry's reader sees. */
  synchronized void checkLayout(LayoutFindings found) throws IOException {
    while (skipNextEntry()) {
      // The end can only be judged once it is reached.
    }
    if (toc.header().compression() != Compression.NONE) {
      String problem = "the header claims compression, which a tar archive never has";
      String hint = "pg_restore refuses this archive; restore it with pgleap";
      found.add(new CorruptArchiveException(members.input.name(), 0, problem, hint));
    }
    if (damage != null) {
      found.add(damage);
      return;
    }
    long start = members.nextHeader();
    byte[] following = members.skipZeros();
    if (members.nextHeader() - start < 2 * TarMembers.BLOCK) {
      found.add(members.damaged("the tar lacks its two end blocks, so it is truncated"));
    } else if (TarFormat.recognises(new String(following, Encoding.RAW))) {
      found.anotherDumpAt(members.nextHeader());
    } else if (following.length > 0) {
      found.add(members.damaged("bytes that belong to no member follow the tar's end blocks"));
    }
  }

  private TarMembers.@Nullable Member peek() throws IOException {
    while (!ended) {
      try {
        TarMembers.Member member = members.peek();
        boolean anotherDump = pastToc && member != null && member.name().equals(MemberNames.TOC);
        if (member != null && !anotherDump) {
          return member;
        }
        if (anotherDump || unseen.isEmpty() || !salvaging) {
          break;
        }
        throw members.damaged("the tar has zeros where a member should start");
      } catch (CorruptArchiveException e) {
        damage = damage == null ? e : damage;
        ended = !salvaging || !members.resynchronize();
      }
    }
    ended = true;
    return null;
  }
}
