package dev.pgleap.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import java.util.zip.DeflaterInputStream;
import java.util.zip.Inflater;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The decoder checks header and sum by itself, so zlib is the judge of both. */
class ZlibDecoderTest {
  private static final byte[] ROWS = "1\tone\n2\ttwo\n".repeat(20).getBytes(UTF_8);

  private final ZlibDecoder decoder = new ZlibDecoder();
  private final Inflater zlib = new Inflater();

  @AfterEach
  void free() {
    decoder.free();
    zlib.end();
  }

  @Test
  void acceptsTheHeadersThatZlibAccepts() throws IOException {
    byte[] stream = deflated();
    for (int header = 0; header <= 0xffff; header++) {
      ByteBuffer.wrap(stream).putShort((short) header);
      assertThat(decode(stream, stream.length)).as("header %x", header).isEqualTo(judge(stream));
    }
  }

  @Test
  void chunksMayEndAnywhere() throws IOException {
    byte[] stream = deflated();
    for (int chunk = 1; chunk <= stream.length; chunk++) {
      assertThat(decode(stream, chunk)).isEqualTo(ROWS);
      assertThat(decode(Arrays.copyOf(stream, chunk - 1), 3)).isNull();
      assertThat(decode(Arrays.copyOf(stream, stream.length + 1), chunk)).isNull();
    }
  }

  @Test
  void noticesTheChangedBitsThatZlibNotices() throws IOException {
    Random random = new Random(1950);
    for (int bit = 0; bit < 8 * deflated().length; bit++) {
      byte[] stream = deflated();
      stream[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThat(decode(stream, 1 + random.nextInt(9))).as("bit %d", bit).isEqualTo(judge(stream));
    }
  }

  private static byte[] deflated() throws IOException {
    try (DeflaterInputStream in = new DeflaterInputStream(new ByteArrayInputStream(ROWS))) {
      return in.readAllBytes();
    }
  }

  /** Returns null for a stream that is refused or does not end. */
  private byte[] decode(byte[] stream, int chunk) {
    decoder.reset();
    ByteBuffer out = ByteBuffer.allocate(16 * ROWS.length);
    boolean ended = false;
    try {
      for (int at = 0; at < stream.length; at += chunk) {
        ByteBuffer in = ByteBuffer.wrap(stream, at, Math.min(chunk, stream.length - at));
        while (in.hasRemaining() && out.hasRemaining()) {
          ended = decoder.decode(in, out);
        }
      }
    } catch (DataFormatException e) {
      return null;
    }
    return ended ? Arrays.copyOf(out.array(), out.position()) : null;
  }

  private byte[] judge(byte[] stream) {
    zlib.reset();
    zlib.setInput(stream);
    byte[] out = new byte[16 * ROWS.length];
    try {
      int length = zlib.inflate(out);
      return zlib.finished() && zlib.getRemaining() == 0 ? Arrays.copyOf(out, length) : null;
    } catch (DataFormatException e) {
      return null;
    }
  }
}
