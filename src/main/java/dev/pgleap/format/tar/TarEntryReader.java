package dev.pgleap.format.tar;

import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.format.MemberNames;
import dev.pgleap.format.PipeBacklog;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads one entry of a tar: a table's member, or a run of large objects and then their list. */
final class TarEntryReader implements PipeBacklog.Live {
  private final TarMembers members;
  private final int entryId;
  private final String subject;
  private final String lastMember;
  private final boolean largeObjects;
  private final LongConsumer consumed;
  private final Runnable release;
  private boolean inStream;
  private boolean ended;

  /** {@code members} must be at the entry's first member. */
  TarEntryReader(
      Toc toc, TocEntry entry, TarMembers members, LongConsumer consumed, Runnable release)
      throws IOException {
    this.members = members;
    this.consumed = consumed;
    this.release = release;
    entryId = entry.dumpId();
    subject = toc.describeData(entry);
    lastMember = MemberNames.of(toc, entry);
    largeObjects = entry.kind() == EntryKind.BLOBS;
    if (!largeObjects) {
      enter(members.peek(), lastMember);
    }
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    ByteBuffer run = inStream ? members.read(subject) : null;
    consumed.accept(run == null ? 0 : run.remaining());
    inStream = run != null;
    ended |= run == null && !largeObjects;
    return run;
  }

  @Override
  public long nextOid() throws IOException {
    if (ended) {
      return 0;
    }
    TarMembers.Member member = members.peek();
    long oid = member == null ? 0 : MemberNames.oidInName(member.name());
    enter(member, oid == 0 ? lastMember : null);
    inStream = oid != 0;
    ended = oid == 0;
    return oid;
  }

  private void enter(TarMembers.@Nullable Member member, @Nullable String name) throws IOException {
    if (member == null || (name != null && !member.name().equals(name))) {
      throw members
          .damaged(
              "could not find header for file \"%s\" in tar archive, for %s"
                  .formatted(name, subject))
          .in(entryId, Kind.FRAMING);
    }
    members.enter(member);
    consumed.accept(TarMembers.BLOCK);
    inStream = true;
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
    release.run();
  }
}
