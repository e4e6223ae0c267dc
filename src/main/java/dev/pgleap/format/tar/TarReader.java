package dev.pgleap.format.tar;

import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/** Steps once through any tar, whatever it holds. For one thread at a time. */
public final class TarReader {
  /**
   * A member's header.
   *
   * @param name raw, and without a leading {@code ./}
   */
  public record Header(String name, char type, long size, int mode) {
    public boolean isFile() {
      return TarMembers.PLAIN_FILE.indexOf(type) >= 0;
    }

    public boolean isDirectory() {
      return type == '5';
    }
  }

  private static final int NAME_BYTES = 100;

  private final Cursor cursor;
  private final TarMembers members;

  /** The cursor must be at the tar's start. */
  public TarReader(Input input, Cursor cursor) {
    this.cursor = cursor;
    members = new TarMembers(input, cursor);
  }

  /**
   * Leaves the cursor at the next member's data, of which the caller may read any part.
   *
   * @return null at the end, once it is certain that the tar is whole and that nothing follows it
   */
  public @Nullable Header next() throws IOException {
    TarMembers.Member member = members.peek();
    if (member == null) {
      checkEnd();
      return null;
    }
    byte[] header = cursor.peek(TarMembers.BLOCK);
    members.skip(member);
    cursor.moveTo(member.offset() + TarMembers.BLOCK);
    String field = new String(header, 0, NAME_BYTES, Encoding.RAW) + '\0';
    String name = field.substring(field.startsWith("./") ? 2 : 0, field.indexOf('\0'));
    try {
      int mode = (int) TarUtils.parseOctal(header, NAME_BYTES, 8);
      return new Header(name, member.type(), member.size(), mode);
    } catch (IllegalArgumentException notANumber) {
      throw members.damaged("corrupt tar header found");
    }
  }

  private void checkEnd() throws IOException {
    long start = members.nextHeader();
    if (members.skipZeros().length > 0) {
      throw members.damaged("bytes that belong to no member follow a block of zeros");
    }
    if (members.nextHeader() - start < 2 * TarMembers.BLOCK) {
      throw members.damaged("the tar lacks its two end blocks, so it is truncated");
    }
  }
}
