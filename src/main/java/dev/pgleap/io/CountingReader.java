package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;

/**
 * Reads by one of a source's handles: counts each read, words failures, and notices a shrinking
 * file and cancellation.
 */
record CountingReader(ByteSource source, RangeReader handle, IoContext context, boolean direct)
    implements RangeReader {
  @Override
  public int alignment() {
    return direct ? BufferPool.PAGE : 1;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    context.checkCancellation();
    int count;
    try {
      do {
        count = handle.read(position, into);
      } while (count == 0 && into.hasRemaining());
    } catch (PgleapException | InterruptedIOException worded) {
      throw worded;
    } catch (IOException e) {
      context.checkCancellation(); // Closing is how a wait on a silent pipe is ended.
      throw new PgleapException(
          "%s, byte %s: could not read from input file: %s"
              .formatted(source.name(), position, Failures.reason(e)),
          "check the device or the program that supplies it, then try again",
          e);
    }
    if (count < 0 && position < source.size()) {
      throw shrank(source, position);
    }
    context.counters().read(Math.max(count, 0));
    if (direct) {
      context.counters().usedDirectIo();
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
