package dev.pgleap.format.tar;

import dev.pgleap.format.MemberNames;
import dev.pgleap.format.PipeBacklog;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads one entry of a tar: a table's member, or a run of large objects and then their list. */
final class TarEntryReader implements PipeBacklog.Live {
  private final TarMembers members;
  private final Toc toc;
  private final TocEntry entry;
  private final AtomicLong consumed;
  private boolean inStream;
  private boolean ended;

  /** {@code members} must be at the entry's first member. */
  TarEntryReader(Toc toc, TocEntry entry, TarMembers members, AtomicLong consumed)
      throws IOException {
    this.toc = toc;
    this.entry = entry;
    this.members = members;
    this.consumed = consumed;
    if (entry.kind() != EntryKind.BLOBS) {
      enterMember();
      inStream = true;
    }
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    ByteBuffer run = inStream ? members.next() : null;
    consumed.addAndGet(run == null ? 0 : run.remaining());
    inStream = run != null;
    ended |= run == null && entry.kind() != EntryKind.BLOBS;
    return run;
  }

  @Override
  public long nextOid() throws IOException {
    long oid = ended ? 0 : enterMember();
    inStream = oid != 0;
    ended = oid == 0;
    return oid;
  }

  /** Gives a large object's OID, or 0 for the entry's last member: its rows or its list. */
  private long enterMember() throws IOException {
    TarMembers.Member member = members.peek();
    long oid = member == null ? 0 : MemberNames.oidInName(member.name());
    if (member == null || (oid == 0 && !member.name().equals(MemberNames.of(toc, entry)))) {
      throw members.lacks(toc, entry);
    }
    members.enter(member, toc.describeData(entry));
    consumed.addAndGet(TarMembers.BLOCK);
    return oid;
  }

  @Override
  public long position() {
    return members.position();
  }

  @Override
  public boolean inStream() {
    return inStream;
  }

  @Override
  public boolean ended() {
    return ended;
  }

  @Override
  public void close() {
    inStream = false;
    ended = true;
    members.close();
  }
}
