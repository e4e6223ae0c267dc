package dev.pgleap.format.directory;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.MemberNames;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.IoContext;
import dev.pgleap.store.FilesAhead;
import dev.pgleap.store.Store;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Guesses which members of a remote folder one session opens next. For a local one it is idle. */
final class MembersAhead implements Closeable {
  private static final int TABLE_BYTES = 12 << 20;
  private static final int OBJECT_BYTES = 2 << 20;
  private static final int OBJECTS = 32;

  private final Store folder;
  private final FilesAhead files;
  private final boolean enabled;

  MembersAhead(Store folder, IoContext context) {
    this.folder = folder;
    files = new FilesAhead(folder, context.background());
    enabled = folder.isRemote() && context.settings().prefetch().orElse(true);
  }

  /** Tables are read in the given order, or by several jobs the largest first. */
  void expectTables(Toc toc, List<TocEntry> entries) throws IOException {
    List<Member> members = new ArrayList<>();
    for (TocEntry entry : enabled ? entries : List.<TocEntry>of()) {
      Member member =
          entry.hasData() && entry.kind() == EntryKind.TABLE_DATA
              ? find(MemberNames.of(toc, entry))
              : null;
      if (member != null) {
        members.add(member);
      }
    }
    FilesAhead.Lane inOrder = files.newLane(TABLE_BYTES);
    members.forEach(member -> inOrder.add(member.name(), member.size()));
    members.sort(Comparator.comparingLong(member -> -member.size()));
    FilesAhead.Lane bySize = files.newLane(TABLE_BYTES);
    members.forEach(member -> bySize.add(member.name(), member.size()));
  }

  Lines linesOf(LargeObjectList list) {
    return new Lines(list);
  }

  ByteSource open(Member member) throws IOException {
    return files.open(member.name());
  }

  @Override
  public void close() {
    files.close();
  }

  /** What is wrong with a name is for its reader to report. */
  private @Nullable Member find(String name) throws IOException {
    return MemberNames.isPlain(name) ? Member.find(folder, name) : null;
  }

  /** A list of large objects, which is read some lines ahead. */
  final class Lines {
    private final LargeObjectList list;
    private final FilesAhead.Lane lane = files.newLane(OBJECT_BYTES);
    private final Queue<LargeObjectList.Line> lines = new ArrayDeque<>();
    private boolean ended;

    /** Held back, so that the objects before it can be salvaged. */
    private @Nullable CorruptArchiveException damage;

    private Lines(LargeObjectList list) {
      this.list = list;
    }

    LargeObjectList.@Nullable Line next() throws IOException {
      if (!enabled) {
        return list.next();
      }
      try {
        while (!ended && damage == null && lines.size() < OBJECTS) {
          readLine();
        }
      } catch (CorruptArchiveException e) {
        damage = e;
      }
      if (lines.isEmpty() && damage != null) {
        throw damage;
      }
      return lines.poll();
    }

    private void readLine() throws IOException {
      LargeObjectList.Line line = list.next();
      ended = line == null;
      if (line != null) {
        lines.add(line);
        Member member = find(line.fileName());
        if (member != null) {
          lane.add(member.name(), member.size());
        }
      }
    }
  }
}
