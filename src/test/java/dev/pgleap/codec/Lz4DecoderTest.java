package dev.pgleap.codec;

import static dev.pgleap.codec.Decoding.decode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Tools;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lz4 program writes the frames, and commons-compress is the judge of damaged ones. */
class Lz4DecoderTest {
  private static final String AS_PG_DUMP = "-B4 -BD --no-frame-crc";
  private static final Path LZ4 = Tools.find("lz4-c", "lz4");

  private final Random random = new Random(4);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {AS_PG_DUMP, "-B4 -BD -9", "-B1000 -BD -BX", "-B5 --content-size", "-B7"})
  void readsEveryKindOfFrame(String options) throws IOException {
    for (int size : new int[] {0, 1, 13, 65_536, 65_537, 1_500_000}) {
      byte[] text = Decoding.sample(random, size);
      assertThat(decode(Codec.LZ4, compress(options, text), 1 + random.nextInt(9000)))
          .as("%d bytes", size)
          .isEqualTo(text);
    }
  }

  @Test
  void readsLegacyFramesOfSeveralBlocksAndWhatFollowsThem() throws IOException {
    byte[] text = new byte[(8 << 20) + 100];
    random.nextBytes(text);
    byte[] legacy = compress("-l", text);
    byte[] frame = compress(AS_PG_DUMP, new byte[7]);
    ByteBuffer joined = ByteBuffer.allocate(legacy.length + frame.length).put(legacy).put(frame);
    assertThat(decode(Codec.LZ4, joined.array(), 1 << 16))
        .isEqualTo(Arrays.copyOf(text, text.length + 7));
    assertThat(decode(Codec.LZ4, Arrays.copyOf(legacy, legacy.length - 1), 1 << 16)).isNull();
  }

  @Test
  void passesOverSkippableFrames() throws IOException {
    byte[] frame = compress(AS_PG_DUMP, new byte[100]);
    byte[] skippable = HexFormat.of().parseHex("5f2a4d1803000000010203");
    ByteBuffer joined = ByteBuffer.allocate(2 * frame.length + skippable.length);
    joined.put(frame).put(skippable).put(frame);
    assertThat(decode(Codec.LZ4, joined.array(), 5)).isEqualTo(new byte[200]);
  }

  @Test
  void noticesEveryTruncationAndWithChecksumsEveryChangedBit() throws IOException {
    byte[] frame = compress("-B100 -BD -BX --content-size", Decoding.sample(random, 400));
    for (int bit = 8; bit < 8 * frame.length; bit++) {
      byte[] changed = frame.clone();
      changed[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThat(decode(Codec.LZ4, changed, 50)).as("bit %d", bit).isNull();
      assertThat(decode(Codec.LZ4, Arrays.copyOf(frame, bit / 8), 50)).isNull();
    }
  }

  @Test
  void whatItMakesOfDamageIsWhatTheJudgeMakesOfIt() throws IOException {
    byte[] frame = compress("-B700 -BD --no-frame-crc", Decoding.sample(random, 3000));
    int accepted = 0;
    for (int round = 0; round < 3000; round++) {
      byte[] changed = frame.clone();
      changed[random.nextInt(frame.length)] = (byte) random.nextInt();
      byte[] text = decode(Codec.LZ4, changed, 4096);
      if (text != null) {
        accepted++;
        assertThat(text).as("round %d", round).isEqualTo(judge(changed));
      }
    }
    assertThat(accepted).isBetween(100, 2900);
  }

  private static byte[] judge(byte[] frames) throws IOException {
    try (InputStream in =
        new FramedLZ4CompressorInputStream(new ByteArrayInputStream(frames), true)) {
      return in.readAllBytes();
    }
  }

  private byte[] compress(String options, byte[] text) throws IOException {
    Path plain = Files.write(folder.resolve("plain"), text);
    Path packed = folder.resolve("packed");
    Command.bash("\"$1\" -f $2 \"$3\" \"$4\"", LZ4, options, plain, packed).run().succeeded();
    return Files.readAllBytes(packed);
  }
}
