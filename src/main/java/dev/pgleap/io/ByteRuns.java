package dev.pgleap.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A stream that lends out its own buffer, so that layers stack without copying. One thread at a
 * time may use it. Closing early is allowed and checks nothing.
 */
public interface ByteRuns extends Closeable {
  ByteRuns NONE = of(ByteBuffer.allocate(0));

  /** The bytes that remain in a buffer. */
  static ByteRuns of(ByteBuffer bytes) {
    return new ByteRuns() {
      @Override
      public @Nullable ByteBuffer next() {
        return bytes.hasRemaining() ? bytes : null;
      }

      @Override
      public void close() {}
    };
  }

  /**
   * The next bytes, never empty, between the buffer's position and limit. The buffer may be direct,
   * and is the caller's to consume until the next call.
   *
   * @return null at the end, and only after the stream has passed all its end checks
   */
  @Nullable ByteBuffer next() throws IOException;
}
