package dev.pgleap.archive;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.BufferPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Decompressed bytes. Whatever was decoded before a failure is delivered before it is thrown. */
abstract class Decoded implements EntryData {
  final EntryData stored;
  final Codec codec;
  private final BufferPool buffers;
  private final ByteBuffer out;
  private @Nullable IOException failure;
  private boolean ended;
  private boolean closed;

  Decoded(EntryData stored, Codec codec, BufferPool buffers) {
    this.stored = stored;
    this.codec = codec;
    this.buffers = buffers;
    this.out = buffers.take();
  }

  /** Makes some progress into a buffer that has room; false at the end, after all its checks. */
  abstract boolean decodeInto(ByteBuffer out) throws IOException;

  /** Gives up the decoder. Called once. */
  abstract void release() throws IOException;

  @Override
  public final @Nullable ByteBuffer next() throws IOException {
    if (closed) {
      throw new IOException("the stream is closed");
    }
    out.clear();
    try {
      while (out.hasRemaining() && !ended && failure == null) {
        ended = !decodeInto(out);
      }
    } catch (IOException e) {
      failure = e;
    }
    if (out.flip().hasRemaining()) {
      return out;
    }
    if (failure != null) {
      throw failure;
    }
    return null;
  }

  final CorruptArchiveException undecodable(Exception cause) {
    return damaged("could not uncompress " + codec.label + " data: " + cause.getMessage());
  }

  final CorruptArchiveException cutShort() {
    return damaged("the " + codec.label + " data stops before its end mark, so it is truncated");
  }

  @Override
  public final CorruptArchiveException damaged(String problem) {
    return stored.damaged(problem);
  }

  @Override
  public final void close() throws IOException {
    if (!closed) {
      closed = true;
      buffers.give(out);
      try (stored) {
        release();
      }
    }
  }
}
