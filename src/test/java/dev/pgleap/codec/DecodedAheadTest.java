package dev.pgleap.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.RunsStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecodedAheadTest {
  private static final int CHUNK = 4096;

  private final Decoders decoders = new Decoders(new Opener(ReadOptions.defaults()).context());
  private final byte[] text = Decoding.sample(new Random(1), 6 << 20);
  private final CompletableFuture<Void> stalled = new CompletableFuture<>();
  private final CompletableFuture<Void> resumed = new CompletableFuture<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  @ParameterizedTest
  @ValueSource(ints = {0, 1 << 20, 16 << 20})
  void givesAllThatPrecedesDamageAndThenThrowsIt(int headStart) throws IOException {
    resumed.complete(null);
    byte[] stream = compressed();
    stream[stream.length - 1] ^= 1;
    try (EntryData data = decoders.decodeAhead(Codec.ZLIB, stalling(stream), false, headStart)) {
      assertThat(Arrays.equals(new RunsStream(data).readNBytes(text.length), text)).isTrue();
      assertThatThrownBy(data::next).hasMessageContaining("incorrect data check");
    }
    assertThat(closed).isDone();
  }

  @Test
  void closingDoesNotWaitForASilentPipe() throws IOException {
    EntryData data = decoders.decodeAhead(Codec.ZLIB, stalling(compressed()), true, 16 << 20);
    stalled.join();
    data.close();
    assertThat(closed).isNotDone();
    resumed.complete(null);
    closed.join();
  }

  @Test
  void aClosedStreamFreesItsCore() throws IOException {
    resumed.complete(null);
    decoders.spareCores.drainPermits();
    decoders.spareCores.release();
    try (EntryData data = decoders.decodeAhead(Codec.ZLIB, stalling(compressed()), false, 0)) {
      new RunsStream(data).skipNBytes(2 << 20);
      assertThat(decoders.spareCores.availablePermits()).isZero();
    }
    assertThat(decoders.spareCores.availablePermits()).isOne();
  }

  private byte[] compressed() throws IOException {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(stream)) {
      out.write(text);
    }
    return stream.toByteArray();
  }

  /** Gives half the stream, and the rest once it is resumed. */
  private EntryData stalling(byte[] stream) {
    return new EntryData() {
      private int at;

      @Override
      public ByteBuffer next() {
        if (at > stream.length / 2) {
          stalled.complete(null);
          resumed.join();
        }
        int count = Math.min(CHUNK, stream.length - at);
        at += count;
        return count == 0 ? null : ByteBuffer.wrap(stream, at - count, count);
      }

      @Override
      public CorruptArchiveException damaged(String problem) {
        return new CorruptArchiveException("stream", at, problem);
      }

      @Override
      public void close() {
        closed.complete(null);
      }
    };
  }
}
