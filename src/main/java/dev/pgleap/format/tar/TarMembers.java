package dev.pgleap.format.tar;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.CorruptArchiveException.Kind;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.format.MemberNames;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Failures;
import dev.pgleap.io.Input;
import dev.pgleap.sql.Encoding;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/** Steps through the members of a tar file: see formats/tar.md. For one thread at a time. */
final class TarMembers implements ByteRuns {
  static final int BLOCK = 512;

  /** Shorter gaps are read through, so that one read brings many small members. */
  private static final int WORTH_SEEKING = 64 << 10;

  private static final char PAX_HEADER = 'x';

  /** The types of a global pax header, and of GNU tar's long names and volume label. */
  private static final String OTHER_EXTENSIONS = "gLKV";

  static final String PLAIN_FILE = "07\0";

  /** The tar of macOS puts a file's attributes in front of it, under this prefix. */
  private static final String MAC_ATTRIBUTES = "._";

  final Input input;
  private final Cursor cursor;
  private long nextHeader;
  private long dataEnd;
  private String subject = "";

  private @Nullable Member peeked;

  /** A member whose own header, after any extended ones, is at {@code offset}. */
  record Member(String name, char type, long offset, long size) {}

  /** The cursor must be at a header. */
  TarMembers(Input input, Cursor cursor) {
    this.input = input;
    this.cursor = cursor;
    nextHeader = cursor.position();
  }

  long position() {
    return cursor.position();
  }

  /** Where the next member's first header is. */
  long nextHeader() {
    return nextHeader;
  }

  /** The next member, which stays the next; null at a block of zeros, which ends a tar. */
  @Nullable Member peek() throws IOException {
    if (peeked != null) {
      return peeked;
    }
    long start = nextHeader;
    long size = -1;
    for (Member member; (member = readHeader()) != null; skip(member)) {
      if (member.type() == PAX_HEADER) {
        size = readPaxSize(member);
      } else if (OTHER_EXTENSIONS.indexOf(member.type()) < 0
          && !member.name().startsWith(MAC_ATTRIBUTES)) {
        // Whoever comes back to this member needs its extended headers too.
        nextHeader = start;
        peeked =
            size < 0 ? member : new Member(member.name(), member.type(), member.offset(), size);
        return peeked;
      }
    }
    return null;
  }

  /** The size that a pax header gives the next member, as it does from 8 GiB on; or -1. */
  private long readPaxSize(Member header) throws IOException {
    cursor.moveTo(header.offset() + BLOCK);
    String records = new String(cursor.peek((int) Math.min(header.size(), 1 << 20)), Encoding.RAW);
    Matcher record = Pattern.compile("([1-9]\\d{0,6}) (?:size=(\\d{1,18})\n)?").matcher(records);
    for (int at = 0; at < records.length() && record.region(at, records.length()).lookingAt(); ) {
      if (record.group(2) != null) {
        return Long.parseLong(record.group(2));
      }
      at += Integer.parseInt(record.group(1));
    }
    return -1;
  }

  private @Nullable Member readHeader() throws IOException {
    byte[] header = peekBlock();
    if (header.length < BLOCK) {
      throw truncated("where a tar header or the end blocks should be");
    }
    if (Arrays.equals(header, new byte[BLOCK])) {
      return null;
    }
    Member member = parse(header, nextHeader);
    if (member == null) {
      throw new CorruptArchiveException(input.name(), nextHeader, "corrupt tar header found");
    }
    return member;
  }

  /** Goes past the member that {@link #peek} gave, without reading its data. */
  void skip(Member member) {
    peeked = null;
    dataEnd = member.offset() + BLOCK + member.size();
    nextHeader = dataEnd + Math.floorMod(-member.size(), BLOCK);
  }

  /** Goes to the data of the member that {@link #peek} gave; {@code subject} is what it holds. */
  void enter(Member member, String subject) throws IOException {
    this.subject = subject;
    skip(member);
    if (PLAIN_FILE.indexOf(member.type()) < 0) {
      throw new CorruptArchiveException(
          input.name(),
          member.offset(),
          "the tar holds \"" + member.name() + "\" as a link or a sparse file",
          "unpack it with tar -xf, and name the folder that holds toc.dat");
    }
    cursor.moveTo(member.offset() + BLOCK);
    if (member.size() >= WORTH_SEEKING) {
      cursor.wantUpTo(nextHeader);
    }
  }

  /** The next bytes of the entered member, or null. */
  @Override
  public @Nullable ByteBuffer next() throws IOException {
    if (cursor.position() >= dataEnd) {
      return null;
    }
    ByteBuffer run = cursor.nextRun(dataEnd - cursor.position());
    if (run == null) {
      throw truncated("inside " + subject);
    }
    return run;
  }

  /** A pipe's cursor goes on to serve the next entry. */
  @Override
  public void close() {
    if (!input.forwardOnly()) {
      cursor.close();
    }
  }

  /** Goes past the block at hand to the next sound header; false if there is none. */
  boolean resynchronize() throws IOException {
    peeked = null;
    byte[] block;
    do {
      nextHeader += BLOCK;
      block = peekBlock();
    } while (block.length == BLOCK && parse(block, nextHeader) == null);
    return block.length == BLOCK;
  }

  /** Goes past blocks of zeros, and returns the first bytes after them; none at the end. */
  byte[] skipZeros() throws IOException {
    nextHeader = peeked == null ? nextHeader : peeked.offset();
    byte[] block = peekBlock();
    while (block.length > 0 && Arrays.equals(block, new byte[block.length])) {
      nextHeader += block.length;
      block = peekBlock();
    }
    return block;
  }

  CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(input.name(), cursor.position(), problem);
  }

  CorruptArchiveException lacks(Toc toc, TocEntry entry) {
    String problem = "could not find header for file \"%s\" in tar archive, for %s";
    String name = toc.encoding().display(MemberNames.of(toc, entry));
    return damaged(problem.formatted(name, toc.describeData(entry)))
        .in(entry.dumpId(), Kind.FRAMING);
  }

  private byte[] peekBlock() throws IOException {
    boolean far = nextHeader - cursor.position() >= WORTH_SEEKING;
    cursor.moveTo(nextHeader, far ? SkipStrategy.Move.SEEK : SkipStrategy.Move.READ);
    return cursor.peek(BLOCK);
  }

  static @Nullable Member parse(byte[] header, long offset) {
    try {
      if (!TarUtils.verifyCheckSum(header)) {
        return null;
      }
      String name = TarUtils.parseName(header, 0, 100);
      long size = TarUtils.parseOctalOrBinary(header, 124, 12);
      return size < 0 || size > Long.MAX_VALUE / 4
          ? null
          : new Member(
              name.startsWith("./") ? name.substring(2) : name, (char) header[156], offset, size);
    } catch (IllegalArgumentException notANumber) {
      return null;
    }
  }

  private CorruptArchiveException truncated(String where) {
    return damaged(Failures.END_OF_FILE + " " + where + ", so the archive is truncated");
  }
}
