package dev.pgleap.codec;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.Failures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a long stream on another thread, straight into the buffers that its reader then gets. One
 * table often dominates an archive and its stream cannot be split, so the thread that decodes it
 * should do nothing else.
 */
final class DecodedAhead implements EntryData {
  /** A shorter stream is not worth a thread. */
  private static final long START_AFTER_BYTES = 1 << 20;

  private static final int RUNS_AHEAD = 8;

  /** How long closing waits for a pipe. */
  private static final long SILENCE_NANOS = 500_000_000;

  private final Decoded source;
  private final Decoders decoders;
  private final boolean mayBlock;
  private final ArrayDeque<ByteBuffer> ready = new ArrayDeque<>();
  private long bytesDecodedByReader;
  private boolean hasPermit;

  /** How many runs may be ready; 0 while the reader decodes for itself. */
  private int depth;

  /** While true, only the other thread may touch the source. */
  private boolean decoding;

  private @Nullable ByteBuffer lent;
  private @Nullable Throwable failure;
  private boolean ended;
  private boolean closed;
  private boolean abandoned;

  DecodedAhead(Decoded source, Decoders decoders, boolean mayBlock, int headStartRuns) {
    this.source = source;
    this.decoders = decoders;
    this.mayBlock = mayBlock;
    depth = headStartRuns;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (depth == 0) {
      hasPermit = bytesDecodedByReader >= START_AFTER_BYTES && decoders.spareCores.tryAcquire();
      if (!hasPermit) {
        ByteBuffer run = source.next();
        bytesDecodedByReader += run == null ? 0 : run.remaining();
        return run;
      }
    }
    return takeRun();
  }

  /** Waits until half the runs are used up, so that the threads wake each other less often. */
  synchronized void decodeMore() {
    if (!decoding && !ended && depth > 0 && ready.size() <= depth / 2) {
      decoders.background.execute(this::decodeUntilFull);
      decoding = true;
    }
  }

  @Override
  public synchronized CorruptArchiveException damaged(String problem) {
    awaitIdle(Long.MAX_VALUE);
    return source.damaged(problem);
  }

  /** The other thread may be stuck on a silent pipe, and then closes the source when it is free. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    awaitIdle(mayBlock ? SILENCE_NANOS : Long.MAX_VALUE);
    abandoned = decoding;
    if (!abandoned) {
      release();
    }
  }

  private synchronized @Nullable ByteBuffer takeRun() throws IOException {
    if (closed) {
      throw new IOException("the stream is closed");
    }
    depth = RUNS_AHEAD;
    giveBackLent();
    decodeMore();
    try {
      while (ready.isEmpty() && !ended) {
        wait();
      }
    } catch (InterruptedException e) {
      throw Failures.interrupted();
    }
    lent = ready.poll();
    if (lent == null) {
      Failures.rethrow(failure);
    }
    return lent;
  }

  private void decodeUntilFull() {
    for (boolean more = true; more; ) {
      try {
        more = deliver(source.nextToKeep(), null);
      } catch (IOException | RuntimeException | Error e) {
        more = deliver(null, e);
      }
    }
  }

  /** Takes a run, or null at the end, and returns whether to decode another. */
  private synchronized boolean deliver(@Nullable ByteBuffer run, @Nullable Throwable thrown) {
    failure = thrown;
    ended = run == null;
    if (run != null) {
      ready.add(run);
    }
    decoding = !ended && !closed && ready.size() < depth;
    notifyAll();
    if (abandoned) {
      try {
        release();
      } catch (IOException e) {
        // The reader has left, and closing early checks nothing.
      }
    }
    return decoding;
  }

  /** Not even an interrupt may cut this short: a native decoder must not be freed while in use. */
  private synchronized void awaitIdle(long nanos) {
    boolean interrupted = false;
    long start = System.nanoTime();
    for (long left = nanos; decoding && left > 0; left = nanos - (System.nanoTime() - start)) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void giveBackLent() {
    if (lent != null) {
      decoders.buffers.give(lent);
      lent = null;
    }
  }

  private void release() throws IOException {
    giveBackLent();
    ready.forEach(decoders.buffers::give);
    ready.clear();
    decoders.spareCores.release(hasPermit ? 1 : 0);
    hasPermit = false;
    source.close();
  }
}
