package dev.pgleap.basebackup;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** One WAL record at a time, collected from the pieces that page headers cut it into. */
final class WalRecord {
  static final int HEADER_BYTES = 24;
  static final int SHUTDOWN_CHECKPOINT = 0x00;
  static final int CHECKPOINT = 0x10;
  static final int SWITCH = 0x40;
  static final int BACKUP_END = 0x50;

  private static final int CRC_OFFSET = 20;
  private static final int LAST_BLOCK_ID = 32;
  private static final int HAS_IMAGE = 0x10;
  private static final int WILL_INIT = 0x40;
  private static final int SAME_RELATION = 0x80;
  private static final int HAS_HOLE = 0x01;

  /** Holds the record's header, and those of all the blocks that it can refer to. */
  private final byte[] head = new byte[1024];

  private final ByteBuffer fields = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN);
  private final CRC32C crc = new CRC32C();
  private int length;
  private int collected;

  void begin(int totalLength) {
    length = totalLength;
    collected = 0;
    crc.reset();
  }

  /** How many bytes are still to come. */
  int missing() {
    return length - collected;
  }

  void add(byte[] page, int offset, int count) {
    if (collected < head.length) {
      System.arraycopy(page, offset, head, collected, Math.min(count, head.length - collected));
    }
    int ofHeader = Math.min(count, Math.max(0, HEADER_BYTES - collected));
    crc.update(page, offset + ofHeader, count - ofHeader);
    collected += count;
  }

  /** To be asked once, when the record is whole. */
  boolean passesCrc() {
    crc.update(head, 0, CRC_OFFSET);
    return (int) crc.getValue() == fields.getInt(CRC_OFFSET);
  }

  long previous() {
    return fields.getLong(8);
  }

  /** The kind of a record about the WAL itself; -1 for those of other resource managers. */
  int kind() {
    return head[17] == 0 ? head[16] & 0xF0 : -1;
  }

  boolean endsBackupFrom(long start) {
    return kind() == BACKUP_END && length <= head.length && fields.getLong(length - 8) == start;
  }

  /**
   * Names the pages that replay writes anew, whatever they held.
   *
   * @param compressedFlags the bits that mark a compressed image in this server version
   */
  void forEachReplacedPage(int compressedFlags, Consumer<Names.Page> action) {
    ByteBuffer in = fields.slice(0, Math.min(length, head.length)).order(ByteOrder.LITTLE_ENDIAN);
    long database = 0;
    long relation = 0;
    int payload = 0;
    try {
      in.position(HEADER_BYTES);
      while (in.position() + payload < length && (in.get() & 0xff) <= LAST_BLOCK_ID) {
        int flags = in.get();
        payload += in.getChar();
        if ((flags & HAS_IMAGE) != 0) {
          payload += in.getInt() & 0xffff;
          int image = in.get();
          if ((image & HAS_HOLE) != 0 && (image & compressedFlags) != 0) {
            in.getChar();
          }
        }
        if ((flags & SAME_RELATION) == 0) {
          database = in.getLong() >>> 32;
          relation = Integer.toUnsignedLong(in.getInt());
        }
        long block = Integer.toUnsignedLong(in.getInt());
        if ((flags & (HAS_IMAGE | WILL_INIT)) != 0) {
          action.accept(new Names.Page(database, relation, flags & 0x0f, block));
        }
      }
    } catch (BufferUnderflowException malformed) {
      // Then the record excuses no further page.
    }
  }
}
