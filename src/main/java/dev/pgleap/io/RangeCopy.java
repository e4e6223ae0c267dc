package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Copies part of a file, inside the kernel where that is offered, which may share the blocks. */
public final class RangeCopy {
  private RangeCopy() {}

  /** Copies to the position of {@code to}, an open channel to {@code toPath}, and advances it. */
  public static void copy(Input from, long position, long length, FileChannel to, Path toPath)
      throws IOException {
    try (Cursor cursor = from.cursor(position)) {
      ByteRuns runs = cursor.runs(length);
      for (ByteBuffer run; (run = runs.next()) != null; ) {
        while (run.hasRemaining()) {
          to.write(run);
        }
      }
    }
  }
}
