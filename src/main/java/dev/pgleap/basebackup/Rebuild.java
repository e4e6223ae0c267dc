package dev.pgleap.basebackup;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A relation file that the newest backup holds only in part. It is offered that file's versions
 * from newest to oldest, and takes from each the blocks that are still missing. For one thread at a
 * time.
 */
final class Rebuild {
  /** The blocks that one version supplies; without a version they are zeros. */
  private static final class Share {
    final @Nullable BackupFile source;
    final BitSet blocks;
    int next;

    Share(@Nullable BackupFile source, BitSet blocks) {
      this.source = source;
      this.blocks = blocks;
      next = blocks.nextSetBit(0);
    }
  }

  private final String path;
  private final MessageListener messages;
  private final int length;
  private final int truncationLength;
  private final CombinedFile output;
  private final BitSet missing = new BitSet();
  private boolean started;

  Rebuild(OutputTree tree, BackupFile newest) throws IOException {
    path = Names.whole(newest.path);
    messages = tree.run.observers.messages();
    truncationLength = newest.header().truncationLength();
    length = Math.max(truncationLength, newest.header().blocks().length());
    missing.set(0, length);
    output = new CombinedFile(tree, path, (long) length * Pages.BYTES);
  }

  /**
   * Takes the next versions, of which only the last may be whole; a whole one completes the file.
   */
  void fill(List<BackupFile> versions) throws IOException {
    BitSet zeros = new BitSet();
    List<Share> shares = new ArrayList<>();
    for (BackupFile version : versions) {
      BitSet blocks = offeredBy(version);
      blocks.and(missing);
      missing.andNot(blocks);
      if (!started) {
        // What lies beyond the truncation length in older versions was cut off since.
        zeros.or(missing);
        zeros.clear(0, truncationLength);
        missing.andNot(zeros);
        started = true;
      }
      version.willRead(blocks);
      shares.add(new Share(version, blocks));
    }
    BackupFile oldest = versions.get(versions.size() - 1);
    boolean last = !oldest.isIncremental();
    boolean unchanged =
        last
            && shares.get(shares.size() - 1).blocks.cardinality() == length
            && oldest.size == (long) length * Pages.BYTES;
    if (last) {
      zeros.or(missing);
    }
    shares.add(new Share(null, zeros));
    shares.removeIf(share -> share.next < 0);
    shares.forEach(this::describe);
    if (unchanged) {
      output.copy(oldest);
    } else if (last || !shares.isEmpty()) {
      merge(shares, last);
    }
    for (BackupFile version : versions.subList(0, versions.size() - (unchanged ? 1 : 0))) {
      version.finish();
    }
    if (last && !unchanged) {
      output.finish();
    }
  }

  private BitSet offeredBy(BackupFile version) throws IOException {
    if (version.isIncremental()) {
      return missing.isEmpty() ? new BitSet() : version.header().blocks();
    }
    BitSet blocks = new BitSet();
    blocks.set(0, (int) Math.min(version.size / Pages.BYTES, length));
    return blocks;
  }

  private void merge(List<Share> shares, boolean last) throws IOException {
    Queue<Share> byNextBlock = new PriorityQueue<>(Comparator.comparingInt(share -> share.next));
    byNextBlock.addAll(shares);
    try (CombinedFile.Pass pass = output.begin(last)) {
      for (Share share; (share = byNextBlock.poll()) != null; ) {
        int end = share.blocks.nextClearBit(share.next);
        if (share.source == null) {
          pass.zeros(share.next, end - share.next);
        } else {
          pass.take(share.source, share.next, (long) (end - share.next) * Pages.BYTES);
        }
        share.next = share.blocks.nextSetBit(end);
        if (share.next >= 0) {
          byNextBlock.add(share);
        }
      }
      pass.end();
    }
  }

  private void describe(Share share) {
    String from =
        share.source == null ? "are zeros" : "come from \"" + share.source.backup.name + '"';
    messages.report(
        Message.verbose(
            Names.text(path)
                + ": "
                + share.blocks.cardinality()
                + " of "
                + length
                + " blocks "
                + from));
  }
}
