package dev.pgleap.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reusable direct buffers, aligned for direct I/O. Direct memory is freed only by a garbage
 * collection and is capped by the heap size, so it must not be allocated per entry. Thread-safe.
 */
public final class BufferPool {
  /** The unit of the page cache, and the alignment that direct I/O needs. */
  public static final int PAGE = 4096;

  public static final int RUN_BYTES = 256 << 10;
  private static final long MOST_IDLE_OF_OTHER_SIZES = 32 << 20;

  private final Map<Integer, ArrayDeque<ByteBuffer>> idleByCapacity = new HashMap<>();
  private @Nullable HugePages hugePages;
  private long idleBytes;

  public static long roundUpToPage(long bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }

  /** An empty big-endian buffer of a good size for one run of bytes. */
  public ByteBuffer take() {
    return take(RUN_BYTES);
  }

  /** An empty big-endian buffer whose limit is {@code bytes}; its capacity may be larger. */
  public ByteBuffer take(int bytes) {
    int capacity = Integer.highestOneBit(Math.max(bytes, PAGE) * 2 - 1);
    ByteBuffer buffer;
    synchronized (this) {
      buffer = idle(capacity).pollLast();
      if (buffer != null) {
        idleBytes -= capacity;
      } else if (idleBytes > MOST_IDLE_OF_OTHER_SIZES) {
        dropIdle();
      }
      if (buffer == null && hugePages != null) {
        buffer = hugePages.allocate(capacity);
      }
    }
    return (buffer == null ? allocate(capacity) : buffer)
        .order(ByteOrder.BIG_ENDIAN)
        .clear()
        .limit(bytes);
  }

  static ByteBuffer allocate(int capacity) {
    return ByteBuffer.allocateDirect(capacity + PAGE).alignedSlice(PAGE).slice(0, capacity);
  }

  /** Takes back, once, a buffer that came from this pool and that nothing uses any more. */
  public synchronized void give(ByteBuffer buffer) {
    idle(buffer.capacity()).addLast(buffer);
    idleBytes += buffer.capacity();
  }

  /** Prepares for large direct reads. It costs the loading of JNA, so small jobs go without. */
  synchronized void useHugePages() {
    if (hugePages == null) {
      hugePages = new HugePages();
      dropIdle();
    }
  }

  private void dropIdle() {
    idleByCapacity.clear();
    idleBytes = 0;
  }

  private ArrayDeque<ByteBuffer> idle(int capacity) {
    return idleByCapacity.computeIfAbsent(capacity, first -> new ArrayDeque<>());
  }
}
