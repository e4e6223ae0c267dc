package dev.pgleap.toc;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.io.InputStream;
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
  private final InputStream in;
  private final String file;
  private final Version version;
  private final int intSize;
  private long position;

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
    byte[] bytes = in.readNBytes(length);
    position += bytes.length;
    if (bytes.length < length) {
      throw truncated();
    }
    return length == 0 ? "" : new String(bytes, Encoding.RAW);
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
      }
    }
    return value;
  }

  private CorruptArchiveException truncated() {
    return new CorruptArchiveException(
        file, position, "the file ends inside its table of contents, so it is truncated");
  }
}
