package dev.pgleap.io;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Runs of bytes as a stream. Closing it leaves the runs open. */
public final class RunsStream extends InputStream {
  private final ByteRuns runs;
  private ByteBuffer run = ByteBuffer.allocate(0);
  private boolean ended;
  private long bytesOfRuns;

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

  public long bytesRead() {
    return bytesOfRuns - run.remaining();
  }

  /** The next byte, which stays the next, or -1. */
  public int peek() throws IOException {
    return available() > 0 ? run.get(run.position()) & 0xff : -1;
  }

  /** The rest of the current run, to consume. With {@code refill} it is never empty. */
  public ByteBuffer run(boolean refill) throws IOException {
    if (refill && available() == 0) {
      throw new EOFException();
    }
    return run;
  }

  /** Waits for the answer, so 0 means the end. */
  @Override
  public int available() throws IOException {
    if (!run.hasRemaining() && !ended) {
      ByteBuffer next = runs.next();
      ended = next == null;
      run = next == null ? ByteBuffer.allocate(0) : next;
      bytesOfRuns += run.remaining();
    }
    return run.remaining();
  }
}
