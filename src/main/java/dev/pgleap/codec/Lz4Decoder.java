package dev.pgleap.codec;

import static dev.pgleap.codec.Decoder.require;

import dev.pgleap.io.RunsStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.apache.commons.codec.digest.XXHash32;
import org.apache.commons.io.EndianUtils;
import org.apache.commons.io.IOUtils;

/** LZ4 frames. The Java libraries refuse or crawl on the linked blocks that pg_dump writes. */
final class Lz4Decoder implements Decoder {
  private static final int FRAME_MAGIC = 0x184d2204;
  private static final int LEGACY_MAGIC = 0x184c2102;
  private static final int LEGACY_BLOCK = 8 << 20;
  private static final int LEGACY_STORED_LIMIT = LEGACY_BLOCK + LEGACY_BLOCK / 255 + 16;
  private static final int SKIPPABLE_MAGIC = 0x184d2a50;
  private static final int INDEPENDENT_BLOCKS = 0x20;
  private static final int HAS_BLOCK_SUMS = 0x10;
  private static final int HAS_SIZE = 0x08;
  private static final int HAS_CONTENT_SUM = 0x04;

  private final Lz4Blocks blocks = new Lz4Blocks();
  private final XXHash32 contentSum = new XXHash32();
  private ByteBuffer pending = ByteBuffer.allocate(0);
  private boolean insideFrame;

  /** What {@code lz4 -l} writes: bare compressed blocks, up to the next magic number or the end. */
  private boolean legacy;

  private int flags;
  private long sizeLeft;

  @Override
  public boolean decode(RunsStream in, ByteBuffer out) throws IOException, DataFormatException {
    if (pending.hasRemaining()) {
      int count = Math.min(pending.remaining(), out.remaining());
      out.put(pending.array(), pending.position(), count);
      pending.position(pending.position() + count);
    } else if (insideFrame) {
      readBlock(in, readInt(in));
    } else if (in.available() > 0) {
      int word = readInt(in);
      if (legacy && word > 0 && word <= LEGACY_STORED_LIMIT) {
        blocks.read(in, word);
        pending = blocks.decode(word, true);
      } else {
        readHeader(in, word);
      }
    } else {
      return false;
    }
    return true;
  }

  private void readHeader(RunsStream in, int magic) throws IOException, DataFormatException {
    legacy = magic == LEGACY_MAGIC;
    if (legacy) {
      blocks.begin(LEGACY_STORED_LIMIT, false);
      return;
    }
    if ((magic & ~0xf) == SKIPPABLE_MAGIC) {
      in.skipNBytes(Integer.toUnsignedLong(readInt(in)));
      return;
    }
    require(magic == FRAME_MAGIC, "no frame starts where one should");
    flags = in.peek();
    byte[] header = new byte[has(HAS_SIZE) ? 11 : 3];
    IOUtils.readFully(in, header);
    int last = header.length - 1;
    require(header[last] == (byte) (sumOf(header, last) >> 8), "incorrect header check");
    // Version 1 with no dictionary, blocks of 64 kB to 4 MB, and no reserved bit.
    require((flags & 0xc3) == 0x40 && (header[1] & 0xcf) == 0x40, "unknown frame options");
    sizeLeft = has(HAS_SIZE) ? EndianUtils.readSwappedLong(header, 2) : 0;
    blocks.begin(256 << (2 * (header[1] >> 4)), !has(INDEPENDENT_BLOCKS));
    contentSum.reset();
    insideFrame = true;
  }

  private void readBlock(RunsStream in, int word) throws IOException, DataFormatException {
    if (word == 0) {
      require(!has(HAS_SIZE) || sizeLeft == 0, "incorrect length check");
      boolean sound = !has(HAS_CONTENT_SUM) || readInt(in) == (int) contentSum.getValue();
      require(sound, "incorrect data check");
      insideFrame = false;
      return;
    }
    int size = word & Integer.MAX_VALUE;
    byte[] block = blocks.read(in, size);
    require(!has(HAS_BLOCK_SUMS) || readInt(in) == sumOf(block, size), "incorrect block check");
    pending = blocks.decode(size, word > 0);
    sizeLeft -= pending.remaining();
    if (has(HAS_CONTENT_SUM)) {
      contentSum.update(pending.array(), pending.position(), pending.remaining());
    }
  }

  private boolean has(int flag) {
    return (flags & flag) != 0;
  }

  private static int readInt(RunsStream in) throws IOException {
    return EndianUtils.readSwappedInteger(in);
  }

  private static int sumOf(byte[] bytes, int length) {
    XXHash32 sum = new XXHash32();
    sum.update(bytes, 0, length);
    return (int) sum.getValue();
  }

  @Override
  public void reset() {
    pending.limit(0);
    legacy = false;
    insideFrame = false;
  }
}
