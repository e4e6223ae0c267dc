package dev.pgleap.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;

/** Copies part of a file, inside the kernel where that is offered, which may share the blocks. */
public final class RangeCopy {
  private RangeCopy() {}

  /** Copies to the position of {@code to}, an open channel to {@code toPath}, and advances it. */
  public static void copy(Input from, long position, long length, FileChannel to, Path toPath)
      throws IOException {
    long copied = 0;
    Optional<NativeFile> source = from.nativeFile();
    try (NativeFile target =
        source.flatMap(any -> NativeFile.open(toPath, Libc.O_WRONLY)).orElse(null)) {
      if (target != null) {
        copied = source.orElseThrow().copyTo(target, position, to.position(), length);
      }
    }
    to.position(to.position() + copied);
    // What stopped the kernel either does not hinder a plain copy, or is reported by it.
    try (Cursor cursor = from.cursor(position + copied)) {
      cursor.copyUpTo(position + length, to);
    }
  }
}
