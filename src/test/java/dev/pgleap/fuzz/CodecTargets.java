package dev.pgleap.fuzz;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.pgleap.codec.Codec;
import dev.pgleap.codec.Decoding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/** Compressed streams. */
final class CodecTargets {
  private CodecTargets() {}

  @FuzzTarget(fixtures = "archives/small-lz4.dir/*.lz4")
  static void lz4(byte[] input, Path folder) throws IOException {
    byte[] ours = Decoding.decode(Codec.LZ4, input, 4096);
    assertArrayEquals(ours, Decoding.decode(Codec.LZ4, input, 7));
    // The judge knows no legacy frames, and wants a frame of data first.
    String hex = HexFormat.of().formatHex(input);
    if (ours != null && hex.startsWith("04224d18") && !hex.contains("02214c18")) {
      try (InputStream judge =
          new FramedLZ4CompressorInputStream(new ByteArrayInputStream(input), true)) {
        assertArrayEquals(judge.readNBytes(ours.length), ours);
      }
    }
  }

  @FuzzTarget(fixtures = "archives/small-gzip.dir/*.gz")
  static void inflate(byte[] input, Path folder) throws IOException {
    byte[] byZlib = Decoding.decode(Codec.GZIP, input, 4096);
    byte[] byIsal = Decoding.decode(Codec.GZIP, input, 4096, 0);
    byte[] byBoth = Decoding.decode(Codec.GZIP, input, 7, 1 + input.length / 2);
    if (!Decoding.hasRefusedCode(Codec.GZIP, input)) {
      assertArrayEquals(byZlib, byIsal);
      assertArrayEquals(byZlib, byBoth);
    }
  }
}
