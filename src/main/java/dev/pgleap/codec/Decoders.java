package dev.pgleap.codec;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Counters;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.IsalInflater;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** Puts decoding on top of stored bytes, and keeps decoders for reuse. Thread-safe. */
public final class Decoders implements AutoCloseable {
  private static final int MAX_THREADS = 16;

  final BufferPool buffers;
  final Executor background;

  /** One permit for each stream that may be decoded ahead. */
  final Semaphore spareCores =
      new Semaphore(Math.min(Runtime.getRuntime().availableProcessors() - 1, MAX_THREADS));

  private final Counters counters;
  private final InflaterChoice inflaterChoice;
  private final Map<Codec, ArrayDeque<Decoder>> idle = new EnumMap<>(Codec.class);
  private boolean closed;

  public Decoders(IoContext context) {
    this(context, InflaterChoice.USUAL_ZLIB_BYTES);
  }

  Decoders(IoContext context, long zlibBytes) {
    counters = context.counters();
    inflaterChoice = new InflaterChoice(zlibBytes, counters);
    buffers = context.buffers();
    background = context.background();
  }

  /** Reads nothing yet. Closing the result closes {@code stored}. */
  public EntryData decode(Codec codec, EntryData stored) {
    return codec == Codec.NONE ? stored : new Decoded(stored, codec, this);
  }

  /**
   * As {@link #decode}, but a stream that proves long moves to another thread, if a core is spare.
   *
   * @param mayBlock whether {@code stored} comes from a pipe, for which closing must not wait
   * @param headStartBytes so much is decoded at once, before the first run is asked for; often 0
   */
  public EntryData decodeAhead(
      Codec codec, EntryData stored, boolean mayBlock, int headStartBytes) {
    if (codec == Codec.NONE) {
      return stored;
    }
    Decoded source = new Decoded(stored, codec, this);
    DecodedAhead ahead =
        new DecodedAhead(source, this, mayBlock, headStartBytes / BufferPool.RUN_BYTES);
    ahead.decodeMore();
    return ahead;
  }

  /** Starts loading ISA-L on another core, so that the first long gzip stream waits less for it. */
  public void prepareForMuchGzip() {
    background.execute(IsalInflater::isAvailable);
  }

  Decoder take(Codec codec) throws PgleapException {
    synchronized (this) {
      Decoder used = idle(codec).pollLast();
      if (used != null) {
        return used;
      }
    }
    if (codec != Codec.ZLIB && codec != Codec.GZIP) {
      counters.usedDecoder(codec.label);
    }
    try {
      return switch (codec) {
        case LZ4 -> new Lz4Decoder();
        case ZSTD, ZSTD_LONG -> new ZstdDecoder(codec);
        case XZ, BZIP2 -> new StreamDecoder(codec);
        default -> new DeflateDecoder(codec, inflaterChoice);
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
