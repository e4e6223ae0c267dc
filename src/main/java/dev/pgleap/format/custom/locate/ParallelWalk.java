package dev.pgleap.format.custom.locate;

import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.Future;

/** The parallel locator: keeps a {@link SegmentWalker} on each of the next few segments. */
final class ParallelWalk {
  /** A guess costs about one chunk of reading, which this many chunks make up for. */
  private static final int CHUNKS_PER_SEGMENT = 512;

  private static final int FEWEST_READS_PER_SEGMENT = 8;
  private static final int MOST_READS_PER_SEGMENT = 512;

  private record Segment(long start, long end, Future<Optional<WalkedSegment>> walked) {}

  private final Input input;
  private final Framing framing;
  private final WalkSettings settings;
  private final long segmentBytes;
  private final ArrayDeque<Segment> started = new ArrayDeque<>();
  private long nextStart;
  private volatile boolean cancelled;

  ParallelWalk(Input input, Framing framing, WalkSettings settings, long meanChunk) {
    this.input = input;
    this.framing = framing;
    this.settings = settings;
    long reads = CHUNKS_PER_SEGMENT * meanChunk / settings.readSize();
    long bytes =
        settings.readSize()
            * Math.max(FEWEST_READS_PER_SEGMENT, Math.min(reads, MOST_READS_PER_SEGMENT));
    segmentBytes = BufferPool.roundUpToPage(bytes);
    input.context().budget().hold(this, (long) settings.threads() * settings.readSize());
  }

  /**
   * The walked segment that starts at a position or soonest after it, if that has been reached. It
   * waits for the thread that walks it.
   */
  Optional<WalkedSegment> segmentFrom(long position) throws IOException {
    while (true) {
      startMore(position);
      Segment first = started.peekFirst();
      if (first == null || position < first.start()) {
        return Optional.empty();
      }
      if (position < first.end()) {
        Optional<WalkedSegment> walked = Failures.await(first.walked());
        if (walked.isPresent() && walked.get().start() >= position) {
          return walked;
        }
      }
      started.removeFirst();
    }
  }

  /** Where the next segment begins, after {@link #segmentFrom} has given nothing. */
  long nextSegment() {
    return started.isEmpty() ? Long.MAX_VALUE : started.getFirst().start();
  }

  /** Lets the threads stop early; any thread may call it. */
  void cancel() {
    cancelled = true;
    input.context().budget().leave(this);
  }

  private void startMore(long position) {
    nextStart = Math.max(nextStart, BufferPool.roundUpToPage(position));
    while (started.size() < settings.threads() && nextStart < input.size()) {
      long end = Math.min(nextStart + segmentBytes, input.size());
      SegmentWalker walker =
          new SegmentWalker(input, framing, settings, nextStart, end, () -> cancelled);
      started.addLast(new Segment(nextStart, end, input.context().background().submit(walker)));
      nextStart = end;
    }
  }
}
