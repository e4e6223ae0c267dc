package dev.pgleap.restore;

import dev.pgleap.io.ByteRuns;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** CopyCommand decoded data into the caller's arrays, and counts it. */
public final class DataReader implements Closeable {
  private final ByteRuns runs;
  private @Nullable ByteBuffer run = ByteBuffer.allocate(0);
  private long total;

  public DataReader(ByteRuns runs) {
    this.runs = runs;
  }

  /** Returns less than {@code length} only at the end, after the data has passed its checks. */
  public int fill(byte[] into, int offset, int length) throws IOException {
    int filled = 0;
    while (filled < length && run != null) {
      if (run.hasRemaining()) {
        int count = Math.min(length - filled, run.remaining());
        run.get(into, offset + filled, count);
        filled += count;
      } else {
        run = runs.next();
      }
    }
    total += filled;
    return filled;
  }

  public long bytesRead() {
    return total;
  }

  @Override
  public void close() throws IOException {
    runs.close();
  }
}
