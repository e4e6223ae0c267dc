package dev.pgleap.restore;

import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.RunsStream;
import java.io.Closeable;
import java.io.IOException;

/** Copies decoded data into the caller's arrays, and counts it. */
public final class DataReader implements Closeable {
  private final ByteRuns runs;
  private final RunsStream stream;

  public DataReader(ByteRuns runs) {
    this.runs = runs;
    stream = new RunsStream(runs);
  }

  /** Returns less than {@code length} only at the end, after the data has passed its checks. */
  public int fill(byte[] into, int offset, int length) throws IOException {
    return stream.readNBytes(into, offset, length);
  }

  public long bytesRead() {
    return stream.bytesRead();
  }

  @Override
  public void close() throws IOException {
    runs.close();
  }
}
