package dev.pgleap.format.custom.locate;

import static dev.pgleap.io.Failures.END_OF_FILE;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.format.LayoutFindings;
import dev.pgleap.io.Cursor;
import dev.pgleap.toc.DataLocation;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The blocks that a table of contents promises, numbered from 0 in its order, and their grammar.
 * They lie back to back in that order. Immutable.
 *
 * <pre>
 * table block         byte 1 (since 1.3), int dumpId, stream
 * large-object block  byte 3, int dumpId, { int oid, stream }..., int 0
 * stream              { int length above 0, that many bytes }..., int 0
 * </pre>
 */
final class Framing {
  /** The size of an int in a {@link #standard} archive: a sign byte and four more. */
  static final int INT_BYTES = 5;

  /** The size of a block's header in a {@link #standard} archive. */
  static final int HEADER_BYTES = 1 + INT_BYTES;

  /** Stands for a block whose number is not known. */
  static final int NO_BLOCK = -1;

  private final String file;
  private final Toc toc;
  private final List<TocEntry> blocks = new ArrayList<>();
  private final int[] blockOfEntry;
  private final boolean standard;

  Framing(String file, Toc toc) {
    this.file = file;
    this.toc = toc;
    standard = toc.header().intSize() == 4 && toc.header().version().since(3);
    blockOfEntry = new int[toc.entries().size()];
    for (int index = 0; index < blockOfEntry.length; index++) {
      TocEntry entry = toc.entries().get(index);
      boolean stored = entry.hasData() && !(entry.location() instanceof DataLocation.None);
      blockOfEntry[index] = stored ? blocks.size() : NO_BLOCK;
      if (stored) {
        blocks.add(entry);
      }
    }
  }

  Toc toc() {
    return toc;
  }

  /** Whether the layout is that of every release since 7.1, which all but a plain walk assume. */
  boolean standard() {
    return standard;
  }

  int count() {
    return blocks.size();
  }

  TocEntry entry(int block) {
    return blocks.get(block);
  }

  int blockWithId(int dumpId) {
    int index = toc.indexOf(dumpId);
    return index < 0 ? NO_BLOCK : blockOfEntry[index];
  }

  int blockOf(TocEntry entry) throws CorruptArchiveException {
    int block = blockWithId(entry.dumpId());
    if (block == NO_BLOCK) {
      throw damaged(
          toc.layout().start(),
          "the table of contents both promises and denies data for " + toc.displayName(entry));
    }
    return block;
  }

  BitSet blocksOf(List<TocEntry> entries) {
    BitSet found = new BitSet();
    for (TocEntry entry : entries) {
      int block = blockWithId(entry.dumpId());
      if (block != NO_BLOCK) {
        found.set(block);
      }
    }
    return found;
  }

  boolean largeObjects(int block) {
    return entry(block).kind() == EntryKind.BLOBS;
  }

  boolean largeObjectsFrom(int first) {
    for (int block = first; block < count(); block++) {
      if (largeObjects(block)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the starts of all blocks, and the end of the last, rise from the first block's. */
  boolean plausible(long[] starts) {
    for (int block = 0; block < count(); block++) {
      if (starts[block + 1] <= starts[block]) {
        return false;
      }
    }
    return starts[0] == toc.layout().end();
  }

  /** The block whose {@link #standard} header lies at an index of a little-endian buffer. */
  int blockAt(ByteBuffer bytes, int index) {
    if (index + HEADER_BYTES > bytes.limit() || bytes.get(index + 1) != 0) {
      return NO_BLOCK;
    }
    int block = blockWithId(bytes.getInt(index + 2));
    return block != NO_BLOCK && bytes.get(index) == type(block) ? block : NO_BLOCK;
  }

  /** The block whose {@link #standard} header lies at the cursor, which stays where it is. */
  int blockAt(Cursor cursor) throws IOException {
    return blockAt(littleEndian(cursor.peek(HEADER_BYTES)), 0);
  }

  /**
   * Whether a block starts at the cursor, which stays where it is, or the file is cut off there.
   */
  boolean blockOrEndAt(Cursor cursor) throws IOException {
    byte[] header = cursor.peek(HEADER_BYTES);
    if (standard && header.length == HEADER_BYTES) {
      return blockAt(littleEndian(header), 0) != NO_BLOCK;
    }
    return header.length == 0 || !toc.header().version().since(3) || header[0] == type(0);
  }

  static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Reads the header at the cursor, which must be that of the given block. */
  void readHeader(Cursor cursor, int block) throws IOException {
    long start = cursor.position();
    if (!cursor.window().hasRemaining()) {
      throw damaged(
          block, start, END_OF_FILE + " before " + describe(block) + ", so it is truncated");
    }
    int type = toc.header().version().since(3) ? cursor.read() : type(block);
    if (type != type(block)) {
      throw damaged(
          block,
          start,
          "unrecognized data block type (%d) where %s should start"
              .formatted(type, describe(block)));
    }
    int id = readInt(cursor, block);
    if (id != entry(block).dumpId()) {
      throw damaged(
          block,
          start,
          "found unexpected block ID (%d) where %s should start -- expected %d"
              .formatted(id, describe(block), entry(block).dumpId()));
    }
  }

  /** Reads a chunk's length, which is 0 at the end of a stream. */
  int readLength(Cursor cursor, int block) throws IOException {
    long start = cursor.position();
    int length = readInt(cursor, block);
    if (length < 0) {
      throw damaged(block, start, "a chunk of " + describe(block) + " has an impossible length");
    }
    return length;
  }

  int readInt(Cursor cursor, int block) throws IOException {
    ByteBuffer window = cursor.window();
    int at = window.position();
    if (!standard || window.limit() - at < INT_BYTES) {
      return readIntByBytes(cursor, block);
    }
    window.position(at + INT_BYTES);
    return window.get(at) == 0 ? window.getInt(at + 1) : -window.getInt(at + 1);
  }

  private int readIntByBytes(Cursor cursor, int block) throws IOException {
    boolean negative = toc.header().version().since(1) && readByte(cursor, block) != 0;
    int magnitude = 0;
    for (int index = 0; index < toc.header().intSize(); index++) {
      int next = readByte(cursor, block);
      magnitude |= index < Integer.BYTES ? next << (8 * index) : 0;
    }
    return negative ? -magnitude : magnitude;
  }

  CorruptArchiveException truncated(long offset, int block) {
    return damaged(
        block,
        offset,
        END_OF_FILE + " inside " + describe(block) + ", so it is truncated or damaged");
  }

  CorruptArchiveException overrun(long offset, int block) {
    return damaged(block, offset, "a damaged chunk length runs past the end of " + describe(block));
  }

  /** Damage on the way to a block; the number after the last block stands for the end. */
  CorruptArchiveException unreachable(int block, CorruptArchiveException damage) {
    return block == count()
        ? damage
        : LayoutFindings.quoting(
                "could not reach " + describe(block) + ": " + damage.problem(), damage)
            .in(entry(block).dumpId(), Kind.FRAMING);
  }

  CorruptArchiveException damaged(long offset, String problem) {
    return new CorruptArchiveException(file, offset, problem);
  }

  CorruptArchiveException damaged(int block, long offset, String problem) {
    CorruptArchiveException damage = damaged(offset, problem);
    return block == NO_BLOCK ? damage : damage.in(entry(block).dumpId(), Kind.FRAMING);
  }

  String describe(int block) {
    return block == NO_BLOCK ? "a block" : toc.describeData(entry(block));
  }

  private int type(int block) {
    return largeObjects(block) ? 3 : 1;
  }

  private int readByte(Cursor cursor, int block) throws IOException {
    int value = cursor.read();
    if (value < 0) {
      throw truncated(cursor.position(), block);
    }
    return value;
  }
}
