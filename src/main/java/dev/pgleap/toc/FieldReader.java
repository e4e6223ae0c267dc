package dev.pgleap.toc;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the integers, strings and offsets that headers and entries are made of. It takes no byte
 * more than it needs, so the stream is left at the first data block.
 *
 * <pre>
 * int     sign byte (since 1.1), then the magnitude in intSize bytes, little-endian
 * string  int length, then that many bytes; a negative length is NULL
 * offset  state byte, then offsetSize bytes, little-endian (since 1.7)
 * </pre>
 */
public final class FieldReader {
  private static final int PIECE_BYTES = 64 << 10;

  private final InputStream in;
  private final String file;
  private final Version version;
  private final int intSize;
  private long position;
  private byte[] piece = new byte[0];

  /** Starts reading at {@code position} of {@code file}, which serve error messages. */
  public FieldReader(InputStream in, String file, long position, Version version, int intSize) {
    this.in = in;
    this.file = file;
    this.position = position;
    this.version = version;
    this.intSize = intSize;
  }

  public long position() {
    return position;
  }

  public int readByte() throws IOException {
    int value = in.read();
    if (value < 0) {
      throw truncated();
    }
    position++;
    return value;
  }

  public int readInt() throws IOException {
    boolean negative = version.since(1) && readByte() != 0;
    int magnitude = (int) readUnsigned(intSize);
    return negative ? -magnitude : magnitude;
  }

  public @Nullable String readString(int maxLength) throws IOException {
    int length = readInt();
    if (length < 0) {
      return null;
    }
    if (length > maxLength) {
      throw damaged("a string claims " + length + " bytes, and the limit is " + maxLength);
    }
    if (length <= PIECE_BYTES) {
      return length == 0 ? "" : readText(length);
    }
    List<String> pieces = new ArrayList<>();
    for (int left = length; left > 0; left -= PIECE_BYTES) {
      pieces.add(readText(Math.min(left, PIECE_BYTES)));
    }
    return String.join("", pieces);
  }

  /** No string holds a NUL and most other fields do, so a damaged length shows within a piece. */
  private String readText(int length) throws IOException {
    if (piece.length < length) {
      piece = new byte[Math.min(2 * length, PIECE_BYTES)];
    }
    int count = in.readNBytes(piece, 0, length);
    String text = new String(piece, 0, count, Encoding.RAW);
    if (text.indexOf(0) >= 0) {
      position += text.indexOf(0);
      throw damaged("a string holds a NUL byte, so its length or text has changed");
    }
    position += count;
    if (count < length) {
      throw truncated();
    }
    return text;
  }

  public DataLocation readOffset(int offsetSize) throws IOException {
    if (!version.since(7)) {
      int offset = readInt();
      readInt(); // The block's size, which was never reliable.
      if (offset == 0) {
        return DataLocation.NONE;
      }
      return offset < 0 ? DataLocation.UNKNOWN : new DataLocation.At(offset);
    }
    int state = readByte();
    long offset = readUnsigned(offsetSize);
    if (offset < 0) {
      throw damaged("file offset in dump file is too large");
    }
    return switch (state) {
      case 1 -> DataLocation.UNKNOWN;
      case 2 -> new DataLocation.At(offset);
      case 3 -> DataLocation.NONE;
      default -> throw damaged("unexpected data offset flag " + state);
    };
  }

  public CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(
        file, position, "the table of contents is damaged: " + problem);
  }

  private long readUnsigned(int size) throws IOException {
    long value = 0;
    for (int index = 0; index < size; index++) {
      long next = readByte();
      if (index < Long.BYTES) {
        value |= next << (8 * index);
      } else if (next != 0) {
        throw damaged("a number is too large");
      }
    }
    return value;
  }

  private CorruptArchiveException truncated() {
    return new CorruptArchiveException(
        file,
        position,
        "could not read from input file: end of file inside the table of contents,"
            + " so the archive is truncated");
  }
}
