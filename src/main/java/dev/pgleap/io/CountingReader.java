package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The last step to a source: counts each read, words failures, and notices a shrinking file. */
final class CountingReader implements RangeReader {
  private final ByteSource source;
  private final Counters counters;
  private final boolean direct;

  CountingReader(ByteSource source, Counters counters, boolean direct) {
    this.source = source;
    this.counters = counters;
    this.direct = direct;
  }

  @Override
  public int alignment() {
    return direct ? BufferPool.PAGE : 1;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    int count;
    try {
      do {
        count = source.read(position, into);
      } while (count == 0 && into.hasRemaining());
    } catch (IOException e) {
      throw Failures.cannotRead(source.name(), position, e);
    }
    if (count < 0 && position < source.size()) {
      throw shrank(source, position);
    }
    counters.read(Math.max(count, 0));
    if (direct) {
      counters.usedDirectIo();
    }
    return count;
  }

  static PgleapException shrank(ByteSource source, long position) {
    return new PgleapException(
        "%s, byte %d: the file shrank from %d bytes while it was being read"
            .formatted(source.name(), position, source.size()),
        "wait for whatever is rewriting it to finish, then try again");
  }
}
