package dev.pgleap.codec;

import static dev.pgleap.codec.Decoding.decode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DeflaterInputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.gzip.ExtraField;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The decoder checks headers and sums by itself, so the JDK's streams are the judge of both. */
class DeflateDecoderTest {
  private static final byte[] ROWS = "1\tone\n2\ttwo\n".repeat(20).getBytes(UTF_8);

  @Test
  void acceptsTheHeadersThatZlibAccepts() throws IOException {
    byte[] stream = compress(Codec.ZLIB, ROWS);
    for (int header = 0; header <= 0xffff; header++) {
      ByteBuffer.wrap(stream).putShort((short) header);
      assertThat(decode(Codec.ZLIB, stream, 99))
          .as("header %x", header)
          .isEqualTo(judge(Codec.ZLIB, stream));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ZLIB", "GZIP"})
  void chunksMayEndAnywhere(Codec codec) throws IOException {
    byte[] stream = compress(codec, ROWS);
    for (int chunk = 1; chunk < stream.length; chunk++) {
      assertThat(decode(codec, stream, chunk)).isEqualTo(ROWS);
      assertThat(decode(codec, Arrays.copyOf(stream, chunk), 3)).isNull();
      assertThat(decode(codec, Arrays.copyOf(stream, stream.length + 1), chunk))
          .as("only a gzip file may be padded")
          .isEqualTo(codec == Codec.GZIP ? ROWS : null);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ZLIB", "GZIP"})
  void noticesTheChangedBitsThatZlibNotices(Codec codec) throws IOException {
    Random random = new Random(1950);
    byte[] sound = compress(codec, ROWS);
    for (int bit = 0; bit < 8 * sound.length; bit++) {
      byte[] stream = sound.clone();
      stream[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThat(decode(codec, stream, 1 + random.nextInt(9)))
          .as("bit %d", bit)
          .isEqualTo(judge(codec, stream));
    }
  }

  @Test
  void aSecondMemberIsReadAndMustBeWhole() throws IOException {
    byte[] member = compress(Codec.GZIP, ROWS);
    byte[] two = ByteBuffer.allocate(2 * member.length).put(member).put(member).array();
    assertThat(decode(Codec.GZIP, two, member.length)).hasSize(2 * ROWS.length);
    for (int length = member.length + 1; length < two.length; length++) {
      assertThat(decode(Codec.GZIP, Arrays.copyOf(two, length), 7)).isNull();
    }
  }

  /** A gzip file gets every optional header field. */
  static byte[] compress(Codec codec, byte[] text) throws IOException {
    if (codec == Codec.ZLIB) {
      try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(text))) {
        return in.readAllBytes();
      }
    }
    GzipParameters header = new GzipParameters();
    header.setExtraField(new ExtraField().addSubField("BC", new byte[] {0, 1}));
    header.setFileName("3001.dat");
    header.setComment("rows");
    header.setHeaderCRC(true);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GzipCompressorOutputStream(bytes, header)) {
      out.write(text);
    }
    return bytes.toByteArray();
  }

  private static byte[] judge(Codec codec, byte[] stream) {
    InputStream bytes = new ByteArrayInputStream(stream);
    try (InputStream in =
        codec == Codec.GZIP ? new GZIPInputStream(bytes) : new InflaterInputStream(bytes)) {
      byte[] text = in.readAllBytes();
      // No bytes at all is how this stream reports that it wants a dictionary.
      return text.length == 0 ? null : text;
    } catch (IOException e) {
      return null;
    }
  }
}
