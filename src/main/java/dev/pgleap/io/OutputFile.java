package dev.pgleap.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A file that is written by position, with the kernel's shortcuts where they are offered. For one
 * thread at a time.
 */
public final class OutputFile implements Closeable {
  private final Path path;
  private final FileChannel channel;
  private @Nullable NativeFile nativeFile;
  private boolean triedNative;
  private Future<?> writeback = CompletableFuture.completedFuture(null);

  private OutputFile(Path path, FileChannel channel) {
    this.path = path;
    this.channel = channel;
  }

  /** Fails if anything, even a link, has that name. */
  public static OutputFile create(Path path, FileAttribute<?>... attributes) throws IOException {
    Set<StandardOpenOption> how = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    return new OutputFile(path, FileChannel.open(path, how, attributes));
  }

  public static OutputFile reopen(Path path) throws IOException {
    return new OutputFile(path, FileChannel.open(path, StandardOpenOption.WRITE));
  }

  /** Makes a file's contents, or a folder's names, durable. */
  public static void sync(Path path) throws IOException {
    try (FileChannel opened = FileChannel.open(path)) {
      opened.force(true);
    }
  }

  /**
   * Syncs the whole file system that holds a path, and returns whether the platform offers that.
   */
  public static boolean syncFileSystem(Path path) throws IOException {
    try (NativeFile opened = NativeFile.open(path, Libc.O_RDONLY).orElse(null)) {
      return opened != null && opened.offers(descriptor -> Libc.Writing.syncfs(descriptor));
    }
  }

  public void write(long position, ByteBuffer bytes) throws IOException {
    for (long next = position; bytes.hasRemaining(); ) {
      next += channel.write(bytes, next);
    }
  }

  /** Copies inside the kernel, and returns whether all of the range was copied. */
  public boolean copy(Input from, long fromPosition, long position, long length) {
    NativeFile source = from.nativeFile().orElse(null);
    NativeFile target = nativeFile();
    return source != null
        && target != null
        && source.copyTo(target, fromPosition, position, length) == length;
  }

  /** Makes this file share all the blocks of another, or fails. */
  public void reflink(Input from) throws IOException {
    NativeFile source = from.nativeFile().orElse(null);
    NativeFile target = nativeFile();
    if (source == null || target == null || !target.reflink(source)) {
      throw new IOException("this platform cannot clone files");
    }
  }

  /** Reserves room, so that a file that is written out of order still lies in one piece. */
  public void reserve(long length) {
    hint(descriptor -> Libc.Writing.fallocate(descriptor, Libc.FALLOC_FL_KEEP_SIZE, 0, length));
  }

  /**
   * Sets the disk to work on what has been written before a position, so that a later sync waits
   * less. A busy disk makes that call block, so another thread makes it, unless one still does.
   */
  public void startWriteback(long end, Executor background) {
    if (writeback.isDone() && nativeFile() != null) {
      IntUnaryOperator call =
          descriptor ->
              Libc.Writing.sync_file_range(descriptor, 0, end, Libc.SYNC_FILE_RANGE_WRITE);
      writeback = CompletableFuture.runAsync(() -> hint(call), background);
    }
  }

  @Override
  public void close() throws IOException {
    try (channel;
        NativeFile second = nativeFile) {
      // Closes those that were opened.
    }
  }

  private void hint(IntUnaryOperator systemCall) {
    NativeFile file = nativeFile();
    try {
      if (file != null) {
        file.offers(systemCall);
      }
    } catch (IOException refused) {
      // Only speed depends on it; a write or the sync reports what matters.
    }
  }

  private @Nullable NativeFile nativeFile() {
    if (!triedNative) {
      triedNative = true;
      nativeFile = NativeFile.open(path, Libc.O_WRONLY).orElse(null);
    }
    return nativeFile;
  }
}
