package dev.pgleap.codec;

import dev.pgleap.io.IsalInflater;
import dev.pgleap.io.RunsStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Inflates bare deflate data, with the JDK's zlib until the {@link InflaterChoice} is ISA-L. A
 * stream's length is seldom known in advance, so ISA-L may have to take over in the middle. It then
 * goes through the stream's earlier input, which is kept until the choice is made.
 */
final class RawInflater {
  private final InflaterChoice choice;
  private final Inflater zlib = new Inflater(true);
  private ByteArrayOutputStream earlierInput = new ByteArrayOutputStream();
  private @Nullable IsalInflater isal;
  private ByteBuffer replay = ByteBuffer.allocate(0);
  private ByteBuffer scratch = ByteBuffer.allocate(0);

  /** The output that zlib has delivered, and ISA-L has not yet repeated. */
  private long toDiscard;

  private boolean outputPending;

  RawInflater(InflaterChoice choice) {
    this.choice = choice;
  }

  /** Makes some progress; true once the data has ended, with all its output delivered. */
  boolean inflate(RunsStream in, ByteBuffer out) throws IOException, DataFormatException {
    if (isal == null && choice.isIsal()) {
      isal = new IsalInflater();
      replay = ByteBuffer.wrap(earlierInput.toByteArray());
      earlierInput = new ByteArrayOutputStream();
      scratch = ByteBuffer.allocateDirect(64 << 10);
      toDiscard = zlib.getBytesWritten();
    }
    ByteBuffer source = replay.hasRemaining() ? replay : in.run(!outputPending);
    ByteBuffer target =
        toDiscard > 0 ? scratch.clear().limit((int) Math.min(toDiscard, scratch.capacity())) : out;
    boolean finished = isal == null ? inflateByZlib(source, target) : isal.inflate(source, target);
    toDiscard -= toDiscard > 0 ? target.position() : 0;
    outputPending = !target.hasRemaining();
    return finished;
  }

  private boolean inflateByZlib(ByteBuffer in, ByteBuffer out) throws DataFormatException {
    int start = in.position();
    zlib.setInput(in);
    zlib.inflate(out);
    if (choice.countZlibInput(in.position() - start) && !zlib.finished()) {
      byte[] consumed = new byte[in.position() - start];
      in.get(start, consumed);
      earlierInput.writeBytes(consumed);
    }
    return zlib.finished();
  }

  /** What follows the data, once that has ended. */
  InputStream rest(RunsStream in) {
    return isal == null
        ? in
        : new SequenceInputStream(new ByteArrayInputStream(isal.overread()), in);
  }

  void reset() {
    zlib.reset();
    if (isal != null) {
      isal.reset();
    }
    earlierInput.reset();
    replay = ByteBuffer.allocate(0);
    toDiscard = 0;
    outputPending = false;
  }

  void free() {
    zlib.end();
  }
}
