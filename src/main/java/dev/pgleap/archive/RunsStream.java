package dev.pgleap.archive;

import dev.pgleap.io.ByteRuns;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Runs of bytes as a stream. Closing it leaves the runs open. */
public final class RunsStream extends InputStream {
  private final ByteRuns runs;
  private ByteBuffer run = ByteBuffer.allocate(0);
  private boolean ended;

  public RunsStream(ByteRuns runs) {
    this.runs = runs;
  }

  @Override
  public int read() throws IOException {
    return available() > 0 ? run.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    int count = Math.min(length, available());
    run.get(into, offset, count);
    return count == 0 ? -1 : count;
  }

  /** Waits for the answer, because GZIPInputStream takes 0 to mean that no member follows. */
  @Override
  public int available() throws IOException {
    if (!run.hasRemaining() && !ended) {
      ByteBuffer next = runs.next();
      ended = next == null;
      run = next == null ? ByteBuffer.allocate(0) : next;
    }
    return run.remaining();
  }
}
