package dev.pgleap.archive;

import dev.pgleap.io.BufferPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** Decodes from buffer to buffer with a pooled native {@link Decoder}. */
final class DecodedFrames extends Decoded {
  private final Decoders decoders;
  private @Nullable Decoder decoder;
  private ByteBuffer in = ByteBuffer.allocate(0);

  /** True at the start as well, because an empty large object is stored as no frame at all. */
  private boolean betweenFrames = true;

  private boolean outputPending;

  DecodedFrames(EntryData stored, Codec codec, Decoders decoders, BufferPool buffers) {
    super(stored, codec, buffers);
    this.decoders = decoders;
  }

  @Override
  boolean decodeInto(ByteBuffer out) throws IOException {
    if (!in.hasRemaining() && !outputPending) {
      ByteBuffer run = stored.next();
      if (run == null && betweenFrames) {
        return false;
      }
      if (run == null) {
        throw cutShort();
      }
      in = run;
    }
    if (decoder == null) {
      decoder = decoders.take(codec);
    }
    try {
      betweenFrames = decoder.decode(in, out);
    } catch (DataFormatException e) {
      throw undecodable(e);
    }
    outputPending = !betweenFrames && !out.hasRemaining();
    return true;
  }

  @Override
  void release() {
    if (decoder != null) {
      decoders.give(codec, decoder);
    }
  }
}
