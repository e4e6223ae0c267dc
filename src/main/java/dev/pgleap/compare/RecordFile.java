package dev.pgleap.compare;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Spool;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sequences of byte strings in one temporary file, which many threads may write at once. */
final class RecordFile implements Closeable {
  private @Nullable Spool spool;
  private boolean closed;

  /** A stretch of whole records, each behind its length. */
  record Chunk(long position, int size) {}

  Writer writer(int chunkBytes) {
    return new Writer(chunkBytes);
  }

  Reader reader(List<Chunk> chunks) {
    return new Reader(chunks.iterator());
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (spool != null) {
      spool.close();
    }
  }

  private synchronized Spool spool() throws IOException {
    if (closed) {
      throw new PgleapException("the comparison is closed", null);
    }
    spool = spool == null ? new Spool("the rows to compare") : spool;
    return spool;
  }

  final class Writer {
    private final int chunkBytes;
    private final List<Chunk> chunks = new ArrayList<>();
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    private Writer(int chunkBytes) {
      this.chunkBytes = chunkBytes;
    }

    void add(byte[] record, int length) throws IOException {
      int size = Integer.BYTES + length;
      if (size > buffer.remaining()) {
        flush();
        if (size > buffer.capacity()) {
          buffer = ByteBuffer.allocate(Math.max(size, chunkBytes));
        }
      }
      buffer.putInt(length).put(record, 0, length);
    }

    List<Chunk> finish() throws IOException {
      flush();
      return chunks;
    }

    private void flush() throws IOException {
      int size = buffer.position();
      if (size > 0) {
        chunks.add(new Chunk(spool().append(buffer.flip()), size));
        buffer.clear();
      }
    }
  }

  final class Reader {
    private final Iterator<Chunk> chunks;
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    private Reader(Iterator<Chunk> chunks) {
      this.chunks = chunks;
    }

    /** Null after the last. */
    byte @Nullable [] next() throws IOException {
      if (!buffer.hasRemaining()) {
        if (!chunks.hasNext()) {
          return null;
        }
        load(chunks.next());
      }
      byte[] record = new byte[buffer.getInt()];
      buffer.get(record);
      return record;
    }

    private void load(Chunk chunk) throws IOException {
      buffer = ByteBuffer.allocate(chunk.size());
      while (buffer.hasRemaining()) {
        if (spool().read(chunk.position() + buffer.position(), buffer) < 0) {
          throw new EOFException("a temporary file has been cut short");
        }
      }
      buffer.flip();
    }
  }
}
