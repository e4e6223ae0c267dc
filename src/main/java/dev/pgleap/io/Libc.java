package dev.pgleap.io;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;

/**
 * The system calls that Java lacks, with the signatures of 64-bit Linux. Touching this class loads
 * JNA, and fails with a {@link LinkageError} where that cannot be done.
 */
final class Libc {
  static final int EINTR = 4;
  static final int O_RDONLY = 0;
  static final int O_WRONLY = 1;
  static final int O_CLOEXEC = 0x80000;

  /** Turns off the kernel's readahead for one descriptor. */
  static final int FADV_RANDOM = 1;

  static final int FADV_WILLNEED = 3;
  static final int FADV_DONTNEED = 4;

  static final int FALLOC_FL_KEEP_SIZE = 1;
  static final int SYNC_FILE_RANGE_WRITE = 2;
  static final long FICLONE = 0x40049409;

  static {
    if (!Platform.is64Bit()) {
      throw new UnsatisfiedLinkError("offsets are declared with 64 bits");
    }
    Native.register(Libc.class, Platform.C_LIBRARY_NAME);
  }

  private Libc() {}

  static int errno() {
    return Native.getLastError();
  }

  /** The address of a direct buffer's position. */
  static Pointer addressOf(ByteBuffer direct) {
    return Native.getDirectBufferPointer(direct).share(direct.position());
  }

  static native int open(String path, int flags);

  static native int close(int descriptor);

  static native long pread(int descriptor, Pointer into, long count, long offset);

  static native int posix_fadvise(int descriptor, long offset, long length, int advice);

  static native int madvise(Pointer start, long length, int advice);

  static native String strerror(int errno);

  /** Bound apart from the rest, since only writers of many files need them. */
  static final class Writing {
    static {
      Native.register(Writing.class, Platform.C_LIBRARY_NAME);
    }

    private Writing() {}

    static native int fallocate(int descriptor, int mode, long offset, long length);

    static native int sync_file_range(int descriptor, long offset, long length, int flags);

    static native int syncfs(int descriptor);

    static native int ioctl(int descriptor, long request, long argument);
  }

  /** Bound apart from the rest, since a C library may lack it. */
  static final class Copying {
    static {
      Native.register(Copying.class, Platform.C_LIBRARY_NAME);
    }

    private Copying() {}

    static native long copy_file_range(
        int from, long[] fromOffset, int to, long[] toOffset, long length, int flags);
  }
}
