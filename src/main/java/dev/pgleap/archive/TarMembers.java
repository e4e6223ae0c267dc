package dev.pgleap.archive;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/** Steps through the members of a tar file: see formats/tar.md. For one thread at a time. */
final class TarMembers {
  static final int BLOCK = 512;

  /** Shorter gaps are read through, so that one read brings many small members. */
  private static final int WORTH_SEEKING = 64 << 10;

  private final String file;
  private final Cursor cursor;
  private long nextHeader;
  private long dataEnd;

  /** A member whose header is at {@code offset}. */
  record Member(String name, long offset, long size) {}

  /** The cursor must be at a header. */
  TarMembers(String file, Cursor cursor) {
    this.file = file;
    this.cursor = cursor;
    nextHeader = cursor.position();
  }

  static boolean startsTar(String head) {
    return head.length() >= BLOCK
        && (head.startsWith("ustar", 257) || head.startsWith(MemberNames.TOC + '\0'));
  }

  long position() {
    return cursor.position();
  }

  long nextHeader() {
    return nextHeader;
  }

  /** The next member, which stays the next; null at a block of zeros, which ends a tar. */
  @Nullable Member peek() throws IOException {
    byte[] header = peekBlock();
    if (header.length < BLOCK) {
      throw truncated("where a tar header or the end blocks should be");
    }
    if (Arrays.equals(header, new byte[BLOCK])) {
      return null;
    }
    Member member = parse(header);
    if (member == null) {
      throw new CorruptArchiveException(file, nextHeader, "corrupt tar header found");
    }
    return member;
  }

  /** Goes past the member that {@link #peek} gave, without reading its data. */
  void skip(Member member) {
    dataEnd = member.offset() + BLOCK + member.size();
    nextHeader = dataEnd + Math.floorMod(-member.size(), BLOCK);
  }

  /** Goes to the data of the member that {@link #peek} gave. */
  void enter(Member member) throws IOException {
    skip(member);
    cursor.moveTo(member.offset() + BLOCK);
    if (member.size() >= WORTH_SEEKING) {
      cursor.wantUpTo(nextHeader);
    }
  }

  /** The next bytes of the entered member, or null; {@code subject} is what it holds. */
  @Nullable ByteBuffer read(String subject) throws IOException {
    if (cursor.position() >= dataEnd) {
      return null;
    }
    ByteBuffer window = cursor.window();
    int start = window.position();
    int count = (int) Math.min(window.remaining(), dataEnd - cursor.position());
    if (count == 0) {
      throw truncated("inside " + subject);
    }
    return window.position(start + count).slice(start, count);
  }

  /** Goes past the block at hand to the next sound header; false if there is none. */
  boolean resynchronize() throws IOException {
    byte[] block;
    do {
      nextHeader += BLOCK;
      block = peekBlock();
    } while (block.length == BLOCK && parse(block) == null);
    return block.length == BLOCK;
  }

  /** Goes past blocks of zeros, and returns the first bytes after them; none at the end. */
  byte[] skipZeros() throws IOException {
    byte[] block = peekBlock();
    while (block.length > 0 && Arrays.equals(block, new byte[block.length])) {
      nextHeader += block.length;
      block = peekBlock();
    }
    return block;
  }

  CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(file, cursor.position(), problem);
  }

  private byte[] peekBlock() throws IOException {
    boolean far = nextHeader - cursor.position() >= WORTH_SEEKING;
    cursor.moveTo(nextHeader, far ? SkipStrategy.Move.SEEK : SkipStrategy.Move.READ);
    return cursor.peek(BLOCK);
  }

  private @Nullable Member parse(byte[] header) {
    try {
      String text = new String(header, Encoding.RAW);
      if (!text.startsWith("ustar", 257) || !TarUtils.verifyCheckSum(header)) {
        return null;
      }
      String name = TarUtils.parseName(header, 0, 100);
      long size = TarUtils.parseOctalOrBinary(header, 124, 12);
      return size < 0 || size > Long.MAX_VALUE / 4
          ? null
          : new Member(name.startsWith("./") ? name.substring(2) : name, nextHeader, size);
    } catch (IllegalArgumentException notANumber) {
      return null;
    }
  }

  private CorruptArchiveException truncated(String where) {
    return damaged(
        "could not read from input file: end of file " + where + ", so the archive is truncated");
  }
}
