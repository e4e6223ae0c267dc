package dev.pgleap.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A pipe, or any other stream. */
final class StreamSource implements ByteSource {
  private final InputStream stream;
  private final String name;
  private final byte[] transfer = new byte[64 << 10];
  private long next;

  StreamSource(InputStream stream, String name) {
    this.stream = stream;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long size() {
    return -1;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    if (position != next) {
      throw new IllegalStateException(name + " is at byte " + next + ", not " + position);
    }
    int count = stream.read(transfer, 0, Math.min(transfer.length, into.remaining()));
    if (count > 0) {
      into.put(transfer, 0, count);
      next += count;
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
