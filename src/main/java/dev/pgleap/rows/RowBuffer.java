package dev.pgleap.rows;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Collects text into one buffer: in the heap while it is small, else in a mapped temporary file.
 */
final class RowBuffer implements Closeable {
  private static final int MAX_HEAP_BYTES = 8 << 20;

  private ByteBuffer heap = ByteBuffer.allocate(0);
  private @Nullable FileChannel file;
  private long size;

  long size() {
    return size;
  }

  /** Takes the bytes from the source's position up to an index. */
  void append(ByteBuffer source, int end) throws IOException {
    int count = end - source.position();
    if (size + count > MAX_HEAP_BYTES) {
      spool(source.slice(source.position(), count));
    } else {
      reserve((int) size + count);
      heap.put((int) size, source, source.position(), count);
    }
    source.position(end);
    size += count;
  }

  /** All that was collected, valid until {@link #clear}. */
  ByteBuffer contents() throws IOException {
    ByteBuffer all =
        file != null ? file.map(FileChannel.MapMode.READ_ONLY, 0, size) : heap.limit((int) size);
    return all.order(ByteOrder.LITTLE_ENDIAN);
  }

  void clear() throws IOException {
    size = 0;
    heap.clear();
    close();
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }

  private void reserve(int capacity) {
    if (capacity > heap.capacity()) {
      ByteBuffer larger = ByteBuffer.allocate(Math.min(2 * capacity, MAX_HEAP_BYTES));
      heap = larger.put(0, heap, 0, (int) size);
    }
  }

  private void spool(ByteBuffer bytes) throws PgleapException {
    try {
      if (file == null) {
        file =
            FileChannel.open(Files.createTempFile("pgleap", ".row"), READ, WRITE, DELETE_ON_CLOSE);
        spool(heap.slice(0, (int) size));
      }
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
    } catch (PgleapException e) {
      throw e;
    } catch (IOException e) {
      throw new PgleapException(
          "could not keep a long row in a temporary file: " + Failures.reason(e),
          "set TMPDIR to a folder with more room",
          e);
    }
  }
}
