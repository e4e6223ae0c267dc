package dev.pgleap.codec;

import static dev.pgleap.codec.Decoding.decode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.IoContext;
import dev.pgleap.io.IsalInflater;
import dev.pgleap.testing.Command;
import dev.pgleap.testing.Database;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import dev.pgleap.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The JDK's zlib is the judge. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class IsalTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 3000);

  private final Random random = new Random(1951);

  @BeforeAll
  static void theLibraryIsBundled() {
    assertThat(IsalInflater.class.getResource("/linux-x86-64/libgkl_compression.so")).isNotNull();
    assertThat(IsalInflater.isAvailable()).isTrue();
  }

  @Test
  void takesOverAnywhereWhereverChunksEnd() throws IOException {
    byte[] text = Decoding.sample(random, 300);
    byte[] member = DeflateDecoderTest.compress(Codec.GZIP, text);
    byte[] two = ByteBuffer.allocate(2 * member.length).put(member).put(member).array();
    byte[] twice = ByteBuffer.allocate(2 * text.length).put(text).put(text).array();
    byte[] zlib = deflate(text);
    for (int at = 0; at < two.length; at++) {
      int chunk = 1 + at % 23;
      assertThat(decode(Codec.GZIP, two, chunk, at)).isEqualTo(twice);
      assertThat(decode(Codec.ZLIB, zlib, 1 + at, 0)).isEqualTo(text);
      assertThat(decode(Codec.ZLIB, Arrays.copyOf(zlib, zlib.length + 1), 1 + at, 0)).isNull();
      assertThat(decode(Codec.ZLIB, Arrays.copyOf(zlib, 1 + at % (zlib.length - 1)), chunk, 0))
          .isNull();
    }
  }

  @Test
  void readsStreamsThatFillManyBuffers() throws IOException {
    for (int round = 0; round < 12; round++) {
      int size = (256 << 10) * (1 + round % 3) + round % 4;
      byte[] text = round < 4 ? new byte[size] : Decoding.sample(random, size);
      byte[] stream = deflate(text);
      int chunk = 1 + random.nextInt(round % 2 == 0 ? 5000 : 300_000);
      assertThat(decode(Codec.ZLIB, stream, chunk, 0)).isEqualTo(text);
      assertThat(decode(Codec.ZLIB, stream, chunk, random.nextInt(stream.length))).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ZLIB", "GZIP"})
  void damageGetsZlibsVerdict(Codec codec) throws IOException {
    byte[] sound = {};
    for (int round = 0; round < ROUNDS; round++) {
      if (round % 200 == 0) {
        byte[] text = Decoding.sample(random, 1 + random.nextInt(20_000));
        sound = codec == Codec.ZLIB ? deflate(text) : DeflateDecoderTest.compress(codec, text);
      }
      byte[] stream = sound.clone();
      // The code tables at the start are where the two libraries differ most.
      int at = random.nextInt(random.nextBoolean() ? Math.min(120, stream.length) : stream.length);
      int end = Math.min(stream.length, at + 1 + random.nextInt(16));
      switch (random.nextInt(4)) {
        case 0 -> Arrays.fill(stream, at, end, (byte) random.nextInt());
        case 1 -> stream[at] = (byte) random.nextInt();
        default -> stream[at] ^= (byte) (1 << random.nextInt(8));
      }
      int chunk = 1 + random.nextInt(5000);
      assertThat(decode(codec, stream, chunk, 0))
          .as("round %d", round)
          .isEqualTo(decode(codec, stream, chunk));
    }
  }

  /** The one known difference. Such data has a code that it never uses, whose length can change. */
  @Test
  void anIncompleteCodeIsAcceptedOnlyIfTheDataIsUnharmed() throws IOException {
    byte[] text = new byte[3497];
    byte[] sound = DeflateDecoderTest.compress(Codec.ZLIB, text);
    int differences = 0;
    for (int bit = 0; bit < 8 * sound.length; bit++) {
      byte[] stream = sound.clone();
      stream[bit / 8] ^= (byte) (1 << (bit % 8));
      byte[] byIsal = decode(Codec.ZLIB, stream, 99, 0);
      if (!Arrays.equals(byIsal, decode(Codec.ZLIB, stream, 99))) {
        differences++;
        assertThat(byIsal).isEqualTo(text);
        assertThat(Decoding.hasRefusedCode(Codec.ZLIB, stream)).isTrue();
      }
    }
    assertThat(differences).isPositive();
  }

  /** Version 2.30 does not check that the tables of such codes fit their part of its state. */
  @Test
  void survivesIncompleteCodesWithManyLongSymbols() throws IOException {
    byte[] sound = deflate(new byte[100]);
    for (int round = 0; round < ROUNDS; round++) {
      StringBuilder bits = new StringBuilder("0001111000111001");
      // A dynamic block with 286 and 30 symbols, whose lengths are each written in four bits.
      bits.append("001" + "10111" + "10111" + "1111" + "000".repeat(3) + "001".repeat(16));
      int shortest = 9 + random.nextInt(5);
      for (int symbol = 0; symbol < 286 + 30; symbol++) {
        int length = Math.min(15, shortest + random.nextInt(1 + random.nextInt(7)));
        bits.append(Integer.toBinaryString(16 | length).substring(1));
      }
      byte[] stream = new byte[1000];
      for (int bit = 0; bit < 8 * stream.length; bit++) {
        // Only codes that start with zeros exist.
        boolean set = bit < bits.length() ? bits.charAt(bit) == '1' : random.nextInt(8) == 0;
        stream[bit / 8] |= (byte) (set ? 1 << (bit % 8) : 0);
      }
      assertThat(decode(Codec.ZLIB, stream, 500, 0)).isNull();
      assertThat(Decoding.hasRefusedCode(Codec.ZLIB, stream)).isTrue();
      assertThat(decode(Codec.ZLIB, sound, 500, 0)).isEqualTo(new byte[100]);
    }
  }

  @Test
  void littleDataStaysWithZlib() throws IOException {
    IoContext context = new Opener(ReadOptions.defaults()).context();
    assertThat(context.stats().decoder()).isEqualTo("none");
    try (Decoders decoders = new Decoders(context);
        EntryData rows = decoders.decode(Codec.ZLIB, Decoding.chunks(deflate(new byte[99]), 50))) {
      assertThat(rows.next().remaining()).isEqualTo(99);
    }
    assertThat(context.stats().decoder()).isEqualTo("zlib");
  }

  @Test
  void servesLargeArchivesOfEveryKindAndCanBeDoneWithout(@TempDir Path folder) {
    Database database =
        Server.shared()
            .newDatabase()
            .execute(
                "CREATE TABLE t AS SELECT sha512(int4send(n)) FROM generate_series(1, 70000) n");
    Path custom = database.dumpPiped(folder.resolve("custom"), "-Z1");
    Path directory = database.dump(folder.resolve("directory"), "-Fd", "-Z1");
    Path wrapped = database.dump(folder.resolve("wrapped"), "-Z0");
    Command.of("gzip", "-1", wrapped).run().succeeded();

    Result without =
        Pgleap.command("extract", "-t", "t", "--io-stats", custom)
            .env("JAVA_OPTS", "-Dpgleap.isal=libmissing.so")
            .run()
            .succeeded();
    assertThat(without.err()).endsWith("decoder=zlib\n");
    for (Path archive : Arrays.asList(custom, directory, folder.resolve("wrapped.gz"))) {
      Result result = Pgleap.run("extract", "-t", "t", "--io-stats", archive).succeeded();
      assertThat(result.err()).endsWith("decoder=zlib,isa-l\n");
      assertThat(result.out().equals(without.out())).isTrue();
    }
  }

  /** With any level and strategy, so that stored, fixed and dynamic blocks all occur. */
  private byte[] deflate(byte[] text) throws IOException {
    Deflater deflater = new Deflater(random.nextInt(10));
    deflater.setStrategy(random.nextInt(3));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(bytes, deflater)) {
      out.write(text);
    }
    deflater.end();
    return bytes.toByteArray();
  }
}
