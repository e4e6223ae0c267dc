package dev.pgleap.codec;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.RunsStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Decodes streams that are held in memory. Its decoders are reused, as an archive's are. */
public final class Decoding {
  private static final IoContext CONTEXT = new Opener(ReadOptions.defaults()).context();
  private static final Decoders DECODERS = new Decoders(CONTEXT, Long.MAX_VALUE);
  private static final Decoders ISAL_DECODERS = new Decoders(CONTEXT, 0);

  private Decoding() {}

  /** Feeds the stream in chunks of the given size. Returns null if it is reported as damaged. */
  public static byte[] decode(Codec codec, byte[] stream, int chunk) {
    return decode(DECODERS, codec, stream, chunk);
  }

  /** The same, with ISA-L from the given number of compressed bytes on. */
  public static byte[] decode(Codec codec, byte[] stream, int chunk, long zlibBytes) {
    if (zlibBytes == 0) {
      return decode(ISAL_DECODERS, codec, stream, chunk);
    }
    try (Decoders decoders = new Decoders(CONTEXT, zlibBytes)) {
      return decode(decoders, codec, stream, chunk);
    }
  }

  private static byte[] decode(Decoders decoders, Codec codec, byte[] stream, int chunk) {
    try (EntryData decoded = decoders.decode(codec, chunks(stream, chunk))) {
      return new RunsStream(decoded).readAllBytes();
    } catch (CorruptArchiveException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether zlib refuses one of the stream's Huffman codes. ISA-L accepts an incomplete one. */
  public static boolean hasRefusedCode(Codec codec, byte[] stream) throws IOException {
    try (EntryData decoded = DECODERS.decode(codec, chunks(stream, 4096))) {
      new RunsStream(decoded).readAllBytes();
      return false;
    } catch (CorruptArchiveException e) {
      return e.problem().matches(".*invalid (code lengths|literal/lengths|distances) set");
    }
  }

  /** Rows with short, long and overlapping repeats, and stretches that do not compress. */
  static byte[] sample(Random random, int size) {
    ByteBuffer text = ByteBuffer.allocate(size + 200_000);
    while (text.position() < size) {
      int length = 1 + random.nextInt(random.nextInt(2000) == 0 ? 150_000 : 40);
      int distance = 1 + random.nextInt(random.nextBoolean() ? 30 : 70_000);
      boolean repeat = distance <= text.position() && random.nextInt(3) > 0;
      for (int i = 0; i < length; i++) {
        int literal = length > 40 ? random.nextInt() : '0' + random.nextInt(20);
        text.put(repeat ? text.get(text.position() - distance) : (byte) literal);
      }
    }
    return Arrays.copyOf(text.array(), size);
  }

  static EntryData chunks(byte[] stream, int chunk) {
    ByteBuffer run = ByteBuffer.allocateDirect(Math.min(chunk, stream.length));
    return new EntryData() {
      private int at;

      @Override
      public ByteBuffer next() {
        int count = Math.min(chunk, stream.length - at);
        at += count;
        return count == 0 ? null : run.clear().put(stream, at - count, count).flip();
      }

      @Override
      public CorruptArchiveException damaged(String problem) {
        return new CorruptArchiveException("stream", at, problem);
      }

      @Override
      public void close() {}
    };
  }
}
