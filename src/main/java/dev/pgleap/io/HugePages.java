package dev.pgleap.io;

import java.nio.ByteBuffer;

/**
 * Memory for direct I/O. A device fills each physically contiguous piece of a buffer separately,
 * and a virtual disk pays dearly for each, so a buffer of ordinary pages can be several times
 * slower.
 */
final class HugePages {
  private static final int HUGE_PAGE = 2 << 20;
  private static final int SLAB = 6 << 20;
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_HUGEPAGE = 14;

  private ByteBuffer slab = ByteBuffer.allocate(0);

  /** A direct buffer, on huge pages if the kernel has them. The capacity is a power of two. */
  ByteBuffer allocate(int capacity) {
    if (slab.remaining() < capacity) {
      slab =
          ByteBuffer.allocateDirect(Math.max(SLAB, capacity) + HUGE_PAGE).alignedSlice(HUGE_PAGE);
      try {
        // Java has already touched the memory, so its small pages have to be given back.
        if (Libc.madvise(Libc.addressOf(slab), slab.capacity(), MADV_HUGEPAGE) == 0) {
          Libc.madvise(Libc.addressOf(slab), slab.capacity(), MADV_DONTNEED);
        }
      } catch (LinkageError noJna) {
        // Ordinary pages will do.
      }
    }
    int start = slab.position();
    return slab.position(start + capacity).slice(start, capacity);
  }
}
