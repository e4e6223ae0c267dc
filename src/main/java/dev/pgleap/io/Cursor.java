package dev.pgleap.io;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.SkipStrategy;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A buffered position in an {@link Input}, for one thread at a time. Closing it returns its buffer
 * to the pool and leaves the input open.
 */
public final class Cursor implements Closeable {
  private final Input input;
  private final BufferPool buffers;
  private RangeReader reader;
  private int readSize;

  /** The bytes from {@link #windowStart} on; its position is the cursor's. */
  private ByteBuffer window = ByteBuffer.allocate(0);

  private long windowStart;
  private long wantedEnd;
  private boolean seeking;

  Cursor(Input input, long position) {
    this.input = input;
    reader = input.defaultReader();
    buffers = input.context().buffers();
    readSize = input.combineLimit();
    windowStart = position;
  }

  public long position() {
    return windowStart + window.position();
  }

  /**
   * The buffered bytes at the cursor, little-endian, read anew when there are none left. Moving the
   * buffer's position moves the cursor. It is empty only at the end of the input.
   */
  public ByteBuffer window() throws IOException {
    if (!window.hasRemaining()) {
      fill();
    }
    return window;
  }

  /** The next byte, or -1 at the end. */
  public int read() throws IOException {
    return window().hasRemaining() ? window.get() & 0xff : -1;
  }

  /** The next {@code count} bytes, fewer only at the end, without moving. */
  public byte[] peek(int count) throws IOException {
    long start = position();
    if (window().remaining() >= count) {
      byte[] bytes = new byte[count];
      window.get(window.position(), bytes);
      return bytes;
    }
    byte[] bytes = stream().readNBytes(count);
    ByteBuffer joined = buffers.take(bytes.length + window.remaining()).put(bytes).put(window);
    replaceWindow(joined.flip(), start);
    return bytes;
  }

  /** Goes to any position of a file, or forward in a pipe; beyond the end there is nothing. */
  public void moveTo(long target) throws IOException {
    moveTo(target, SkipStrategy.Move.SEEK);
    seeking = false;
  }

  /** Goes to a position in the given way. After a seek, reads stay small until told otherwise. */
  public void moveTo(long target, SkipStrategy.Move move) throws IOException {
    if (!holds(target)) {
      seeking = move == SkipStrategy.Move.SEEK && !input.forwardOnly();
      if (seeking) {
        input.context().counters().sought();
        windowStart = target;
        window.limit(0);
      }
      while (target > windowStart + window.limit()) {
        window.position(window.limit());
        if (!window().hasRemaining()) {
          return;
        }
      }
    }
    window.position((int) (target - windowStart));
  }

  /** Whether the cursor can go to a position without a read or a seek. */
  public boolean holds(long position) {
    return position >= windowStart && position <= windowStart + window.limit();
  }

  /** Says that the bytes up to {@code end} are wanted, so that no read runs across it. */
  public void wantUpTo(long end) {
    wantedEnd = end;
    seeking = false;
  }

  /** Uses another reader and read size from the next read on. */
  public void use(RangeReader reader, int readSize) {
    this.reader = reader;
    this.readSize = readSize;
  }

  /** A view that moves this cursor and reads no byte ahead of it. Closing it does nothing. */
  public InputStream stream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return Cursor.this.read();
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
          return 0;
        }
        int count = Math.min(length, window().remaining());
        window.get(into, offset, count);
        return count == 0 ? -1 : count;
      }
    };
  }

  /** Lends at most that many of the next bytes, and moves past them; null at the input's end. */
  public @Nullable ByteBuffer nextRun(long most) throws IOException {
    int count = (int) Math.min(window().remaining(), most);
    int start = window.position();
    return count == 0 ? null : window.position(start + count).slice(start, count);
  }

  /** Copies the bytes from here to a position. Input that ends sooner is damage. */
  public void copyUpTo(long end, WritableByteChannel out) throws IOException {
    while (position() < end) {
      ByteBuffer run = nextRun(end - position());
      if (run == null) {
        throw new CorruptArchiveException(
            input.name(), position(), Failures.END_OF_FILE + ", so it is truncated");
      }
      while (run.hasRemaining()) {
        out.write(run);
      }
    }
  }

  @Override
  public void close() {
    replaceWindow(ByteBuffer.allocate(0), position());
  }

  private void fill() throws IOException {
    long position = position();
    long size = input.size();
    if (size >= 0 && position >= size) {
      return;
    }
    long end = seeking ? BufferPool.roundUpToPage(position + 1) : position + readSize;
    if (position < wantedEnd) {
      end = Math.min(end, wantedEnd);
    }
    if (size >= 0) {
      end = Math.min(end, size);
    }
    RangeReader next = seeking ? reader.afterSeek() : reader;
    int unit = next.alignment();
    long start = position - position % unit;
    int length = (int) ((Math.min(end - start, Math.max(readSize, unit)) + unit - 1) / unit * unit);
    if (window.capacity() < length) {
      replaceWindow(buffers.take(Math.max(length, readSize)), position);
    }
    int skipped = (int) (position - start);
    windowStart = position;
    int count = 0;
    try {
      count = next.read(start, window.clear().limit(length));
    } finally {
      window.limit(0);
    }
    if (count > skipped) {
      windowStart = start;
      window.limit(count).position(skipped);
    } else if (size >= 0) {
      throw input.shrank(position);
    }
  }

  private void replaceWindow(ByteBuffer next, long start) {
    if (window.isDirect()) {
      buffers.give(window);
    }
    window = next.order(ByteOrder.LITTLE_ENDIAN);
    windowStart = start;
  }
}
