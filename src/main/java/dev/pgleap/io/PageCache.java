package dev.pgleap.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;

/** Makes a file cold for a measurement, without root and without touching any other file. */
public final class PageCache {
  private PageCache() {}

  /**
   * Drops the pages of a file's first bytes, or all if 0, and returns whether the platform offers
   * that.
   */
  public static boolean evict(Path file, long bytes) throws IOException {
    Optional<NativeFile> opened = NativeFile.open(file, Libc.O_RDONLY);
    if (opened.isEmpty()) {
      return false;
    }
    try (NativeFile handle = opened.get();
        FileChannel channel = FileChannel.open(file)) {
      try {
        channel.force(false); // Pages that are not yet written stay.
      } catch (IOException readOnlyFileSystem) {
        // Then none of them is waiting to be written.
      }
      return handle.advise(0, bytes, Libc.FADV_DONTNEED);
    }
  }
}
