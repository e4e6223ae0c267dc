package dev.pgleap.format.custom.locate;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import dev.pgleap.io.SideFile;
import dev.pgleap.io.WholeFile;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.WallClock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.zip.CRC32;

/** The saved starts of one archive's blocks: see formats/index.md. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here is a whole array of its own.
final class OffsetIndex {
  private static final byte[] MAGIC = "PGLEAPIX".getBytes(StandardCharsets.US_ASCII);
  private static final int VERSION = 1;
  private static final int IDENTITY_START = MAGIC.length + Integer.BYTES;
  private static final int IDENTITY_END = IDENTITY_START + 3 * Long.BYTES + 2 * Integer.BYTES;
  private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES;
  private static final int SAMPLED_BYTES = 4096;

  private OffsetIndex() {}

  /** Saves the start of each block and the end of the last. */
  static void write(Path file, Input input, Framing framing, long[] starts) throws IOException {
    ByteBuffer index = begin(input, framing);
    for (int block = 0; block < framing.count(); block++) {
      index.putInt(framing.entry(block).dumpId()).putLong(starts[block]);
    }
    index.putLong(starts[framing.count()]);
    index.putInt(checksum(index.array(), index.position()));
    WholeFile.write(
        file, (channel, path) -> Channels.newOutputStream(channel).write(index.array()));
  }

  /**
   * The starts that {@link #write} saved.
   *
   * @throws Unusable if the file cannot be trusted for this archive
   */
  static long[] read(SideFile file, Input input, Framing framing) throws IOException {
    ByteBuffer expected = begin(input, framing);
    byte[] bytes;
    try (InputStream in = file.contents().get()) {
      bytes = in.readNBytes(expected.capacity() + 1);
    } catch (IOException e) {
      throw new Unusable(Failures.reason(e));
    }
    if (!agree(bytes, expected, 0, MAGIC.length)) {
      throw new Unusable("it is not an index");
    }
    if (bytes.length >= IDENTITY_END && !agree(bytes, expected, MAGIC.length, IDENTITY_START)) {
      throw new Unusable("it has a version that this pgleap does not know");
    }
    if (bytes.length >= IDENTITY_END && !agree(bytes, expected, IDENTITY_START, IDENTITY_END)) {
      throw new Unusable("it is for another archive, or the archive has changed");
    }
    ByteBuffer index = ByteBuffer.wrap(bytes);
    int checked = bytes.length - Integer.BYTES;
    if (bytes.length != expected.capacity() || index.getInt(checked) != checksum(bytes, checked)) {
      throw new Unusable("it is damaged");
    }
    return starts(index.position(IDENTITY_END), input, framing);
  }

  /** Says, as a clause, why an index is ignored. */
  static final class Unusable extends PgleapException {
    private static final long serialVersionUID = 1;

    Unusable(String reason) {
      super(reason, null);
    }
  }

  private static long[] starts(ByteBuffer index, Input input, Framing framing) throws Unusable {
    long[] starts = new long[framing.count() + 1];
    boolean sameIds = true;
    for (int block = 0; block < framing.count(); block++) {
      sameIds &= index.getInt() == framing.entry(block).dumpId();
      starts[block] = index.getLong();
    }
    starts[framing.count()] = index.getLong();
    if (!sameIds || !framing.plausible(starts) || starts[framing.count()] > input.size()) {
      throw new Unusable("its blocks are not this archive's");
    }
    return starts;
  }

  /** A buffer of the index's full size, filled as far as the archive alone decides. */
  private static ByteBuffer begin(Input input, Framing framing) throws IOException {
    Toc toc = framing.toc();
    WallClock created = toc.header().created();
    byte[] last;
    try (Cursor cursor = input.cursor(Math.max(0, input.size() - SAMPLED_BYTES))) {
      last = cursor.peek(SAMPLED_BYTES);
    }
    return ByteBuffer.allocate(
            IDENTITY_END + framing.count() * ENTRY_BYTES + Long.BYTES + Integer.BYTES)
        .put(MAGIC)
        .putInt(VERSION)
        .putLong(input.size())
        .putLong(created == null ? 0 : created.time().toEpochSecond(ZoneOffset.UTC))
        .putLong(toc.layout().end())
        .putInt(checksum(last, last.length))
        .putInt(framing.count());
  }

  private static boolean agree(byte[] bytes, ByteBuffer expected, int from, int to) {
    return bytes.length >= to && Arrays.equals(bytes, from, to, expected.array(), from, to);
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
