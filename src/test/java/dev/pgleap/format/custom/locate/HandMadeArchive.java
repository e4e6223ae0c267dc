package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Compression;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;

/** Custom archives with framing that pg_dump cannot be made to write on demand. */
final class HandMadeArchive {
  /** Where the offsets go. */
  enum Output {
    FILE,
    REDIRECTED,
    PIPED
  }

  static final int FIRST_ID = 4000;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Stored(int id, boolean largeObjects, byte[] framed, List<byte[]> streams) {}

  private final Compression compression;
  private final List<Stored> blocks = new ArrayList<>();
  private int firstId = FIRST_ID;
  private int second;

  HandMadeArchive(Compression compression) {
    this.compression = compression;
  }

  /** COPY text of about the given length, which differs with the state of the generator. */
  static byte[] rows(Random random, int length) {
    byte[] text = new byte[length + 5];
    for (int index = 0; index < length; index++) {
      text[index] = (byte) (random.nextInt(20) == 0 ? '\n' : 1 + random.nextInt(255));
    }
    System.arraycopy("\\.\n\n\n".getBytes(StandardCharsets.US_ASCII), 0, text, length, 5);
    return text;
  }

  static byte[] noise(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  static byte[] integer(int value) {
    int size = Math.abs(value);
    return new byte[] {
      (byte) (value < 0 ? 1 : 0),
      (byte) size,
      (byte) (size >> 8),
      (byte) (size >> 16),
      (byte) (size >> 24)
    };
  }

  static byte[] join(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      all.writeBytes(part);
    }
    return all.toByteArray();
  }

  HandMadeArchive firstId(int id) {
    firstId = id;
    return this;
  }

  HandMadeArchive createdAtSecond(int value) {
    second = value;
    return this;
  }

  HandMadeArchive table(byte[] stream, int chunkSize) {
    return table(stream, () -> chunkSize);
  }

  HandMadeArchive table(byte[] stream, IntSupplier chunkSizes) {
    int id = firstId + blocks.size();
    byte[] framed = join(new byte[] {1}, integer(id), chunked(stream, chunkSizes));
    blocks.add(new Stored(id, false, framed, List.of(stream)));
    return this;
  }

  /** Every other object has an OID above 2^31, which is stored as a negative number. */
  HandMadeArchive largeObjects(List<byte[]> objects, IntSupplier chunkSizes) {
    int id = firstId + blocks.size();
    ByteArrayOutputStream framed = new ByteArrayOutputStream();
    framed.writeBytes(join(new byte[] {3}, integer(id)));
    for (int index = 0; index < objects.size(); index++) {
      framed.writeBytes(integer((int) oid(index)));
      framed.writeBytes(chunked(objects.get(index), chunkSizes));
    }
    framed.writeBytes(integer(0));
    blocks.add(new Stored(id, true, framed.toByteArray(), objects));
    return this;
  }

  static long oid(int index) {
    return index % 2 == 0 ? 20_000 + index : 3_111_222_333L + index;
  }

  int count() {
    return blocks.size();
  }

  List<byte[]> streams(int block) {
    return blocks.get(block).streams();
  }

  /** Where a block starts; the count gives the end of the last. */
  int start(int block) {
    int start = header().length + toc(null).length;
    for (Stored before : blocks.subList(0, block)) {
      start += before.framed().length;
    }
    return start;
  }

  byte[] bytes(Output output) {
    long[] starts = new long[count() + 1];
    starts[0] = start(0);
    for (int block = 0; block < count(); block++) {
      starts[block + 1] = starts[block] + blocks.get(block).framed().length;
    }
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.writeBytes(header());
    file.writeBytes(toc(output == Output.FILE ? starts : null));
    blocks.forEach(block -> file.writeBytes(block.framed()));
    if (output == Output.REDIRECTED) {
      file.writeBytes(toc(starts));
    }
    return file.toByteArray();
  }

  private static byte[] chunked(byte[] stream, IntSupplier chunkSizes) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int done = 0; done < stream.length; ) {
      int length = Math.min(chunkSizes.getAsInt(), stream.length - done);
      out.writeBytes(integer(length));
      out.write(stream, done, length);
      done += length;
    }
    out.writeBytes(integer(0));
    return out.toByteArray();
  }

  private byte[] header() {
    return join(
        new byte[] {'P', 'G', 'D', 'M', 'P', 1, 16, 0, 4, 8, 1, algorithm()},
        integers(second, 0, 0, 1, 0, 126, 0),
        strings("db", "18.0", "18.0"));
  }

  private byte algorithm() {
    return switch (compression) {
      case NONE -> 0;
      case GZIP -> 1;
      case LZ4 -> 2;
      case ZSTD -> 3;
    };
  }

  private byte[] toc(long[] starts) {
    ByteArrayOutputStream toc = new ByteArrayOutputStream();
    toc.writeBytes(integer(count()));
    for (int block = 0; block < count(); block++) {
      Stored stored = blocks.get(block);
      String kind = stored.largeObjects() ? "BLOBS" : "TABLE DATA";
      toc.writeBytes(join(integers(stored.id(), 1), strings("0", "1", "t" + block, kind)));
      toc.writeBytes(join(integer(3), strings("", "", "COPY t FROM stdin;\n", "public", "", "")));
      toc.writeBytes(join(integer(0), strings("alice", "false"), integer(-1)));
      toc.write(starts == null ? 1 : 2);
      for (int shift = 0; shift < 64; shift += 8) {
        toc.write(starts == null ? 0 : (int) (starts[block] >> shift));
      }
    }
    return toc.toByteArray();
  }

  private static byte[] integers(int... values) {
    byte[] all = {};
    for (int value : values) {
      all = join(all, integer(value));
    }
    return all;
  }

  private static byte[] strings(String... values) {
    byte[] all = {};
    for (String value : values) {
      all = join(all, integer(value.length()), value.getBytes(StandardCharsets.US_ASCII));
    }
    return all;
  }
}
