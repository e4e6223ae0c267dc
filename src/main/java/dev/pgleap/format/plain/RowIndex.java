package dev.pgleap.format.plain;

import dev.pgleap.api.Message;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.custom.locate.DataArea;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import dev.pgleap.io.SideFile;
import dev.pgleap.io.WholeFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;

/** Where each COPY's rows end, by where they start: see formats/index.md. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here is a whole array of its own.
final class RowIndex {
  private static final byte[] MAGIC = "PGLEAPSQ".getBytes(StandardCharsets.US_ASCII);
  private static final int VERSION = 1;
  private static final int HEADER_BYTES = MAGIC.length + Long.BYTES + 3 * Integer.BYTES;
  private static final int SAMPLED_BYTES = 4096;

  private RowIndex() {}

  static void write(Path file, Input script, Map<Long, Long> rowEnds) throws IOException {
    ByteBuffer index =
        ByteBuffer.allocate(HEADER_BYTES + rowEnds.size() * 2 * Long.BYTES + Integer.BYTES);
    index.put(header(script));
    rowEnds.forEach((start, end) -> index.putLong(start).putLong(end));
    index.putInt(checksum(index.array(), index.position()));
    WholeFile.write(
        file, (channel, path) -> Channels.newOutputStream(channel).write(index.array()));
  }

  /** The index that is named or lies beside the script. One that cannot be trusted is ignored. */
  static Map<Long, Long> read(Input script, ReadOptions options) throws IOException {
    Path named = options.offsetIndex().orElse(null);
    SideFile file = named != null ? SideFile.of(named) : script.beside(DataArea.INDEX_SUFFIX);
    Map<Long, Long> rowEnds = new HashMap<>();
    if (file == null) {
      return rowEnds;
    }
    byte[] header = header(script);
    try (InputStream stored = file.contents().get()) {
      byte[] bytes = stored.readAllBytes();
      int checked = bytes.length - Integer.BYTES;
      ByteBuffer index = ByteBuffer.wrap(bytes);
      if (!Arrays.equals(header, Arrays.copyOf(bytes, HEADER_BYTES))) {
        throw new IOException("it is for another file or version, or the dump has changed");
      } else if (index.getInt(checked) != checksum(bytes, checked) || checked < HEADER_BYTES) {
        throw new IOException("it is damaged");
      }
      for (index.position(HEADER_BYTES); index.remaining() > 2 * Long.BYTES; ) {
        rowEnds.put(index.getLong(), index.getLong());
      }
    } catch (IOException e) {
      String text = "ignoring the index \"" + file.name() + "\": " + Failures.reason(e);
      options.messages().report(Message.warning(text, "run pgleap index again"));
    }
    return rowEnds;
  }

  private static byte[] header(Input script) throws IOException {
    ByteBuffer header =
        ByteBuffer.allocate(HEADER_BYTES).put(MAGIC).putInt(VERSION).putLong(script.size());
    for (long start : new long[] {0, Math.max(0, script.size() - SAMPLED_BYTES)}) {
      try (Cursor cursor = script.cursor(start)) {
        byte[] sample = cursor.peek(SAMPLED_BYTES);
        header.putInt(checksum(sample, sample.length));
      }
    }
    return header.array();
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
