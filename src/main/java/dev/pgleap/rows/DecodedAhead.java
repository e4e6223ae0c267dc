package dev.pgleap.rows;

import dev.pgleap.api.Compression;
import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.ReadSession;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.Failures;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a large table on a thread of its own, a few runs ahead of the thread that scans its rows.
 * One table often dominates an archive, and its stream cannot be split.
 */
public final class DecodedAhead implements EntryData {
  /** Smaller tables are not worth a thread. */
  private static final long START_AFTER_BYTES = 4 << 20;

  private static final int RUNS_AHEAD = 4;

  private final EntryData text;
  private final ArrayDeque<Future<ByteBuffer>> pending = new ArrayDeque<>();
  private long bytesRead;
  private @Nullable ExecutorService decoder;
  private @Nullable ByteBuffer lent;

  private DecodedAhead(EntryData text) {
    this.text = text;
  }

  /**
   * As {@link ReadSession#openRows}. A pipe gets no thread, since closing would have to wait on it.
   */
  public static EntryData openRows(ReadSession session, TocEntry entry) throws IOException {
    EntryData text = session.openRows(entry);
    boolean compressed = session.toc().header().compression() != Compression.NONE;
    return compressed && !session.forwardOnly() ? new DecodedAhead(text) : text;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (bytesRead < START_AFTER_BYTES) {
      ByteBuffer run = text.next();
      bytesRead += run == null ? 0 : run.remaining();
      return run;
    }
    if (decoder == null) {
      decoder = Executors.newSingleThreadExecutor();
    }
    while (pending.size() < RUNS_AHEAD) {
      ByteBuffer spare = lent != null ? lent : ByteBuffer.allocate(0);
      lent = null;
      pending.add(decoder.submit(() -> copyNextRun(spare)));
    }
    lent = Failures.await(pending.remove());
    return lent.hasRemaining() ? lent : null;
  }

  /** Gives an empty buffer at the end. */
  private ByteBuffer copyNextRun(ByteBuffer spare) throws IOException {
    ByteBuffer run = text.next();
    if (run == null) {
      return spare.limit(0);
    }
    boolean fits = run.remaining() <= spare.capacity();
    return (fits ? spare.clear() : ByteBuffer.allocateDirect(run.capacity())).put(run).flip();
  }

  @Override
  public CorruptArchiveException damaged(String problem) {
    awaitIdleDecoder();
    return text.damaged(problem);
  }

  @Override
  public void close() throws IOException {
    awaitIdleDecoder();
    if (decoder != null) {
      decoder.shutdown();
    }
    text.close();
  }

  /** Not even an interrupt may cut this short: a native decoder must not be freed while in use. */
  private void awaitIdleDecoder() {
    if (decoder != null && !decoder.isShutdown()) {
      CompletableFuture.runAsync(() -> {}, decoder).join();
    }
  }
}
