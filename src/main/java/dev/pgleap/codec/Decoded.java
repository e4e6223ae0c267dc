package dev.pgleap.codec;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.RunsStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** Decompressed bytes. Whatever was decoded before a failure is delivered before it is thrown. */
final class Decoded implements EntryData {
  private final EntryData stored;
  private final Codec codec;
  private final Decoders decoders;
  private final RunsStream in;
  private ByteBuffer out;
  private @Nullable Decoder decoder;
  private @Nullable IOException failure;
  private boolean ended;
  private boolean closed;

  Decoded(EntryData stored, Codec codec, Decoders decoders) {
    this.stored = stored;
    this.codec = codec;
    this.decoders = decoders;
    in = new RunsStream(stored);
    out = decoders.buffers.take();
  }

  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (closed) {
      throw new IOException("the stream is closed");
    }
    if (decoder == null) {
      decoder = decoders.take(codec);
    }
    out.clear();
    try {
      while (out.hasRemaining() && !ended && failure == null) {
        ended = !decoder.decode(in, out);
      }
    } catch (DataFormatException e) {
      failure = damaged("could not uncompress " + codec.label + " data: " + e.getMessage());
    } catch (EOFException e) {
      failure =
          damaged("the " + codec.label + " data stops before its end mark, so it is truncated");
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

  /** As {@link #next}, but the run stays valid until the caller gives it to the buffer pool. */
  @Nullable ByteBuffer nextToKeep() throws IOException {
    ByteBuffer run = next();
    if (run != null) {
      out = decoders.buffers.take();
    }
    return run;
  }

  @Override
  public CorruptArchiveException damaged(String problem) {
    return stored.damaged(problem);
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      decoders.buffers.give(out);
      if (decoder != null) {
        decoders.give(codec, decoder);
      }
      stored.close();
    }
  }
}
