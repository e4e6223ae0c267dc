package dev.pgleap.format.custom.locate;

import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.FutureTask;

/** The parallel locator: keeps a {@link SegmentWalker} on each of the next few segments. */
final class ParallelWalk {
  /** A guess costs about one chunk of reading, which this many chunks make up for. */
  private static final int CHUNKS_PER_SEGMENT = 512;

  private static final int FEWEST_READS_PER_SEGMENT = 8;
  private static final int MOST_READS_PER_SEGMENT = 512;

  private record Segment(long start, long end, FutureTask<Optional<WalkedSegment>> trail) {}

  private final Input input;
  private final Framing framing;
  private final WalkSettings settings;
  private final long segmentBytes;
  private final ArrayDeque<Segment> sent = new ArrayDeque<>();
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
  }

  /**
   * The trail that starts at a position or soonest after it, if its segment has been reached. It
   * waits for the scout.
   */
  Optional<WalkedSegment> segmentFrom(long position) throws IOException {
    while (true) {
      send(position);
      Segment first = sent.peekFirst();
      if (first == null || position < first.start()) {
        return Optional.empty();
      }
      if (position < first.end()) {
        Optional<WalkedSegment> trail = Failures.await(first.trail());
        if (trail.isPresent() && trail.get().start() >= position) {
          return trail;
        }
      }
      sent.removeFirst();
    }
  }

  /** Where the next segment begins, after {@link #segmentFrom} has given nothing. */
  long nextSegment() {
    return sent.isEmpty() ? Long.MAX_VALUE : sent.getFirst().start();
  }

  /** Lets the scouts stop early; any thread may call it. */
  void cancel() {
    cancelled = true;
  }

  private void send(long position) {
    nextStart = Math.max(nextStart, BufferPool.roundUpToPage(position));
    while (sent.size() < settings.threads() && nextStart < input.size()) {
      long end = Math.min(nextStart + segmentBytes, input.size());
      FutureTask<Optional<WalkedSegment>> trail =
          new FutureTask<>(
              new SegmentWalker(input, framing, settings, nextStart, end, () -> cancelled));
      sent.addLast(new Segment(nextStart, end, trail));
      input.context().background().execute(trail);
      nextStart = end;
    }
  }
}
