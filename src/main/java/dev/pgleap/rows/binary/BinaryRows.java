package dev.pgleap.rows.binary;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing buffer of rows in COPY's binary format, in which numbers are big-endian. */
public final class BinaryRows {
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private byte[] bytes = new byte[1024];
  private int size;

  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** Drops everything from the position on. */
  public void truncate(int position) {
    size = position;
  }

  void putByte(int value) {
    int at = reserve(1);
    bytes[at] = (byte) value;
  }

  void putShort(int value) {
    int at = reserve(Short.BYTES);
    SHORTS.set(bytes, at, (short) value);
  }

  void putInt(int value) {
    setInt(reserve(Integer.BYTES), value);
  }

  void putLong(long value) {
    int at = reserve(Long.BYTES);
    LONGS.set(bytes, at, value);
  }

  void put(byte[] source, int from, int length) {
    int at = reserve(length);
    System.arraycopy(source, from, bytes, at, length);
  }

  /** Adds a value behind its length, from the low bytes of a number. */
  void putField(long value, int length) {
    int at = reserve(Integer.BYTES + Long.BYTES);
    INTS.set(bytes, at, length);
    LONGS.set(bytes, at + Integer.BYTES, value << (Long.SIZE - length * Byte.SIZE));
    size -= Long.BYTES - length;
  }

  /** Adds a value behind its length. The source must have a word to spare after it. */
  void putField(byte[] source, int from, int length) {
    if (length <= Long.BYTES) {
      putField((long) LONGS.get(source, from) >>> (Long.SIZE - length * Byte.SIZE), length);
    } else {
      putInt(length);
      put(source, from, length);
    }
  }

  void setInt(int position, int value) {
    INTS.set(bytes, position, value);
  }

  /** Adds room, which may replace {@link #bytes}, and returns where it starts. */
  int reserve(int length) {
    if (length > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(size + length, bytes.length * 2));
    }
    size += length;
    return size - length;
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.BIG_ENDIAN);
  }
}
