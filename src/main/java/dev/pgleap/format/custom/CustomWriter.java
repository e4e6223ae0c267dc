package dev.pgleap.format.custom;

import dev.pgleap.io.ByteRuns;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.TocEntry;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.Deflater;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** Writes a custom archive with gzip data and offsets, as formats/custom.md describes it. */
public final class CustomWriter {
  /** pg_dump's length, which lets a reader leap. */
  private static final int CHUNK_BYTES = 4096;

  private final FileChannel channel;
  private final OutputStream out;
  private final Header header;
  private final List<TocEntry> entries;
  private final ZonedDateTime created = ZonedDateTime.now(ZoneId.systemDefault());
  private final Map<Integer, Long> offsets = new HashMap<>();
  private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES);

  /** 14 suits pg_restore 12 and later, and so is used unless the entries need what 16 added. */
  private final int minorVersion;

  /** Takes the names and releases from the header. Blocks must follow in the entries' order. */
  public CustomWriter(FileChannel channel, Header header, List<TocEntry> entries)
      throws IOException {
    this.channel = channel;
    this.header = header;
    this.entries = entries;
    out = new BufferedOutputStream(Channels.newOutputStream(channel), 256 << 10);
    boolean newest =
        entries.stream().filter(entry -> entry.kind() == EntryKind.BLOBS).count() > 1
            || entries.stream()
                .anyMatch(entry -> entry.partitioned() && entry.accessMethod() != null);
    minorVersion = newest ? 16 : 14;
    writeToc();
  }

  public void beginBlock(TocEntry entry) throws IOException {
    out.flush();
    offsets.put(entry.dumpId(), channel.position());
    out.write(entry.kind() == EntryKind.BLOBS ? 3 : 1);
    writeInt(entry.dumpId());
  }

  /** Comes before each large object's stream; 0 ends them. */
  public void writeOid(long oid) throws IOException {
    writeInt((int) oid);
  }

  public void writeStream(ByteRuns data, IORunnable betweenRuns) throws IOException {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try {
      for (ByteBuffer run; (run = data.next()) != null; ) {
        betweenRuns.run();
        deflater.setInput(run);
        while (!deflater.needsInput()) {
          deflate(deflater);
        }
      }
      deflater.setInput(new byte[0]);
      deflater.finish();
      while (!deflater.finished()) {
        deflate(deflater);
      }
    } finally {
      deflater.end();
    }
    writeChunk();
    writeInt(0);
  }

  /** Fills the offsets in. */
  public void finish() throws IOException {
    out.flush();
    channel.position(0);
    writeToc();
    out.flush();
  }

  private void deflate(Deflater deflater) throws IOException {
    deflater.deflate(chunk);
    if (!chunk.hasRemaining()) {
      writeChunk();
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // The chunk is a whole array of its own.
  private void writeChunk() throws IOException {
    if (chunk.position() > 0) {
      writeInt(chunk.position());
      out.write(chunk.array(), 0, chunk.position());
      chunk.clear();
    }
  }

  private void writeToc() throws IOException {
    out.write("PGDMP".getBytes(Encoding.RAW));
    out.write(new byte[] {1, (byte) minorVersion, 0, Integer.BYTES, Long.BYTES, 1});
    if (minorVersion > 14) {
      out.write(1);
    } else {
      writeInt(Deflater.BEST_SPEED);
    }
    boolean summer = created.getZone().getRules().isDaylightSavings(created.toInstant());
    for (int field :
        List.of(
            created.getSecond(),
            created.getMinute(),
            created.getHour(),
            created.getDayOfMonth(),
            created.getMonthValue() - 1,
            created.getYear() - 1900,
            summer ? 1 : 0)) {
      writeInt(field);
    }
    writeStrings(
        Objects.requireNonNullElse(header.database(), ""),
        header.serverVersion(),
        header.dumpVersion());
    writeInt(entries.size());
    for (TocEntry entry : entries) {
      writeEntry(entry);
    }
  }

  private void writeEntry(TocEntry entry) throws IOException {
    writeInt(entry.dumpId());
    writeInt(entry.hasData() ? 1 : 0);
    writeStrings("0", Integer.toUnsignedString(entry.oid()), entry.tag(), entry.description());
    writeInt(
        switch (entry.section()) {
          case NONE -> 1;
          case PRE_DATA -> 2;
          case DATA -> 3;
          case POST_DATA -> 4;
        });
    writeStrings(entry.definition(), entry.dropStatement(), entry.copyStatement());
    writeStrings(entry.schema(), entry.tablespace(), entry.accessMethod());
    if (minorVersion > 14) {
      writeInt(entry.partitioned() ? 'p' : 0);
    }
    writeStrings(entry.owner(), "false");
    for (int dependency : entry.dependencies()) {
      writeStrings(Integer.toString(dependency));
    }
    writeInt(-1);
    out.write(entry.hasData() ? 2 : 3);
    writeLittleEndian(offsets.getOrDefault(entry.dumpId(), 0L), Long.BYTES);
  }

  private void writeStrings(@Nullable String... strings) throws IOException {
    for (String raw : strings) {
      writeInt(raw == null ? -1 : raw.length());
      out.write(Objects.requireNonNullElse(raw, "").getBytes(Encoding.RAW));
    }
  }

  private void writeInt(int value) throws IOException {
    out.write(value < 0 ? 1 : 0);
    writeLittleEndian(Math.abs((long) value), Integer.BYTES);
  }

  private void writeLittleEndian(long value, int bytes) throws IOException {
    for (int shift = 0; shift < 8 * bytes; shift += 8) {
      out.write((int) (value >>> shift));
    }
  }
}
