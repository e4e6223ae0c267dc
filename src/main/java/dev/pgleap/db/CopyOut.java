package dev.pgleap.db;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteRuns;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The output of a running {@code COPY ... TO stdout}, in runs that need not end with a row. */
final class CopyOut implements ByteRuns {
  private final Wire wire;
  private final String statement;
  private final ByteBuffer run = ByteBuffer.allocate(64 << 10);
  private volatile boolean ended;
  private volatile boolean closed;

  CopyOut(Wire wire, String statement) {
    this.wire = wire;
    this.statement = statement;
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (closed) {
      throw new PgleapException("the session is closed", null);
    }
    run.clear();
    if (!ended && !wire.receiveCopyData(run)) {
      ended = true;
      wire.receive(statement, false);
    }
    return run.flip().hasRemaining() ? run : null;
  }

  @Override
  public void close() {
    closed = true;
    if (!ended) {
      wire.abandon();
    }
  }
}
