package dev.pgleap.codec;

import static dev.pgleap.codec.Decoder.require;

import dev.pgleap.io.RunsStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;

/**
 * One zlib stream (RFC 1950), which a custom archive calls gzip, or the members of a gzip file (RFC
 * 1952). The inflater gets the bare data, since the JVM's vector code does the checksums faster.
 */
final class DeflateDecoder implements Decoder {
  private static final int GZIP_MAGIC = 0x1f8b;
  private static final int DEFLATE = 8;
  private static final int HAS_HEADER_CRC = 2;
  private static final int HAS_EXTRA = 4;
  private static final int HAS_NAME = 8;
  private static final int HAS_COMMENT = 16;
  private static final int RESERVED_FLAGS = 0xe0;

  /** Of a zlib header's bits: the method, a window above 32 kB, and a preset dictionary. */
  private static final int FIXED_ZLIB_BITS = 0x8f20;

  private final RawInflater inflater;
  private final boolean gzip;
  private final Checksum sum;
  private boolean insideData;
  private int lengthModulo4Gb;

  DeflateDecoder(Codec codec, InflaterChoice choice) {
    inflater = new RawInflater(choice);
    gzip = codec == Codec.GZIP;
    sum = gzip ? new CRC32() : new Adler32();
  }

  @Override
  public boolean decode(RunsStream in, ByteBuffer out) throws IOException, DataFormatException {
    if (!insideData && !gzip && in.available() == 0) {
      return false;
    }
    if (!insideData) {
      require(
          gzip ? readGzipHeader(in) : readZlibHeader(in),
          gzip
              ? "incorrect header check; if the file was decompressed, take .gz off its name"
              : "incorrect header check");
      insideData = true;
    }
    int start = out.position();
    boolean finished = inflater.inflate(in, out);
    int count = out.position() - start;
    sum.update(out.slice(start, count));
    lengthModulo4Gb += count;
    return !finished || readTrailer(in);
  }

  private static boolean readZlibHeader(RunsStream in) throws IOException {
    int bits = new DataInputStream(in).readUnsignedShort();
    return (bits & FIXED_ZLIB_BITS) == DEFLATE << 8 && bits % 31 == 0;
  }

  private static boolean readGzipHeader(RunsStream in) throws IOException {
    CRC32 crc = new CRC32();
    DataInputStream header = new DataInputStream(new CheckedInputStream(in, crc));
    int bits = header.readInt();
    if (bits >>> 8 != (GZIP_MAGIC << 8 | DEFLATE) || (bits & RESERVED_FLAGS) != 0) {
      return false;
    }
    header.skipNBytes(6); // the time, the level and the operating system
    header.skipNBytes((bits & HAS_EXTRA) == 0 ? 0 : Character.reverseBytes(header.readChar()));
    for (int texts = Integer.bitCount(bits & (HAS_NAME | HAS_COMMENT)); texts > 0; ) {
      texts -= header.readByte() == 0 ? 1 : 0;
    }
    return (bits & HAS_HEADER_CRC) == 0
        || (char) crc.getValue() == Character.reverseBytes(header.readChar());
  }

  /** Returns whether another member follows. Like zlib, it ignores other bytes after a member. */
  private boolean readTrailer(RunsStream in) throws IOException, DataFormatException {
    DataInputStream trailer = new DataInputStream(inflater.rest(in));
    int stored = gzip ? Integer.reverseBytes(trailer.readInt()) : trailer.readInt();
    require(stored == (int) sum.getValue(), "incorrect data check");
    if (!gzip) {
      require(trailer.read() < 0, "bytes follow the end of the compressed stream");
      return false;
    }
    int length = Integer.reverseBytes(trailer.readInt());
    require(length == lengthModulo4Gb, "incorrect length check");
    reset();
    return in.peek() == GZIP_MAGIC >> 8;
  }

  @Override
  public void reset() {
    inflater.reset();
    sum.reset();
    insideData = false;
    lengthModulo4Gb = 0;
  }

  @Override
  public void free() {
    inflater.free();
  }
}
