package dev.pgleap.locate;

import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.FutureTask;

/** The parallel locator: keeps a {@link Scout} on each of the next few segments. */
final class Scouts {
  /** A guess costs about one chunk of reading, which this many chunks make up for. */
  private static final int CHUNKS_PER_SEGMENT = 512;

  private static final int FEWEST_READS_PER_SEGMENT = 8;
  private static final int MOST_READS_PER_SEGMENT = 512;

  private record Segment(long start, long end, FutureTask<Optional<Trail>> trail) {}

  private final Input input;
  private final Framing framing;
  private final Pace pace;
  private final long segmentBytes;
  private final ArrayDeque<Segment> sent = new ArrayDeque<>();
  private long nextStart;
  private volatile boolean recalled;

  Scouts(Input input, Framing framing, Pace pace, long meanChunk) {
    this.input = input;
    this.framing = framing;
    this.pace = pace;
    long reads = CHUNKS_PER_SEGMENT * meanChunk / pace.readSize();
    long bytes =
        pace.readSize()
            * Math.max(FEWEST_READS_PER_SEGMENT, Math.min(reads, MOST_READS_PER_SEGMENT));
    segmentBytes = BufferPool.roundUpToPage(bytes);
  }

  /**
   * The trail that starts at a position or soonest after it, if its segment has been reached. It
   * waits for the scout.
   */
  Optional<Trail> trailFrom(long position) throws IOException {
    while (true) {
      send(position);
      Segment first = sent.peekFirst();
      if (first == null || position < first.start()) {
        return Optional.empty();
      }
      if (position < first.end()) {
        Optional<Trail> trail = Failures.await(first.trail());
        if (trail.isPresent() && trail.get().start() >= position) {
          return trail;
        }
      }
      sent.removeFirst();
    }
  }

  /** Where the next segment begins, after {@link #trailFrom} has given nothing. */
  long nextSegment() {
    return sent.isEmpty() ? Long.MAX_VALUE : sent.getFirst().start();
  }

  /** Lets the scouts stop early; any thread may call it. */
  void recall() {
    recalled = true;
  }

  private void send(long position) {
    nextStart = Math.max(nextStart, BufferPool.roundUpToPage(position));
    while (sent.size() < pace.scouts() && nextStart < input.size()) {
      long end = Math.min(nextStart + segmentBytes, input.size());
      FutureTask<Optional<Trail>> trail =
          new FutureTask<>(new Scout(input, framing, pace, nextStart, end, () -> recalled));
      sent.addLast(new Segment(nextStart, end, trail));
      input.engine().background().execute(trail);
      nextStart = end;
    }
  }
}
