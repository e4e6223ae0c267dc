package dev.pgleap.archive;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.BufferPool;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;

/** Puts decoding on top of stored bytes, and keeps native decoders for reuse. Thread-safe. */
final class Decoders implements AutoCloseable {
  private final BufferPool buffers;
  private final Map<Codec, ArrayDeque<Decoder>> idle = new EnumMap<>(Codec.class);
  private boolean closed;

  Decoders(BufferPool buffers) {
    this.buffers = buffers;
  }

  /** Reads nothing yet. Closing the result closes {@code stored}. */
  EntryData decode(Codec codec, EntryData stored) {
    return switch (codec) {
      case NONE -> stored;
      case ZLIB, LZ4, ZSTD -> new DecodedFrames(stored, codec, this, buffers);
      case GZIP, XZ, BZIP2 -> new DecodedStream(stored, codec, buffers);
    };
  }

  Decoder take(Codec codec) throws PgleapException {
    synchronized (this) {
      Decoder used = idle(codec).pollLast();
      if (used != null) {
        return used;
      }
    }
    try {
      return switch (codec) {
        case LZ4 -> new Lz4Decoder();
        case ZSTD -> new ZstdDecoder();
        default -> new ZlibDecoder();
      };
    } catch (LinkageError e) {
      throw new PgleapException(
          "could not load the " + codec.label + " library: " + e.getMessage(),
          "it is unpacked into the temporary folder, which must allow programs to run;"
              + " set TMPDIR to one that does",
          e);
    }
  }

  synchronized void give(Codec codec, Decoder decoder) {
    if (closed) {
      decoder.free();
    } else {
      decoder.reset();
      idle(codec).addLast(decoder);
    }
  }

  /** Frees the idle decoders now, and those in use when they come back. */
  @Override
  public synchronized void close() {
    closed = true;
    for (ArrayDeque<Decoder> decoders : idle.values()) {
      decoders.forEach(Decoder::free);
    }
    idle.clear();
  }

  private ArrayDeque<Decoder> idle(Codec codec) {
    return idle.computeIfAbsent(codec, unused -> new ArrayDeque<>());
  }
}
