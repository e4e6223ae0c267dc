package dev.pgleap.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.locks.StampedLock;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;

/** A descriptor of our own, for the calls that need one. Linux only. Thread-safe. */
final class NativeFile implements RangeReader, Closeable {
  static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

  private final int descriptor;

  /** Closing waits for calls in progress, or they could reach a file that reuses the number. */
  private final StampedLock inUse = new StampedLock();

  private boolean closed;

  private NativeFile(int descriptor) {
    this.descriptor = descriptor;
  }

  /** Empty where the calls are not to be had. */
  static Optional<NativeFile> open(Path path, int mode) {
    try {
      int descriptor = LINUX ? Libc.open(path.toString(), mode | Libc.O_CLOEXEC) : -1;
      return descriptor < 0 ? Optional.empty() : Optional.of(new NativeFile(descriptor));
    } catch (LinkageError noJna) {
      return Optional.empty();
    }
  }

  /** A length of 0 means up to the end. Returns whether the kernel took the advice. */
  boolean advise(long position, long length, int advice) {
    try {
      return call(() -> Libc.posix_fadvise(descriptor, position, length, advice)) == 0;
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  /** Copies inside the kernel for as long as it agrees to, and returns the bytes copied. */
  long copyTo(NativeFile target, long position, long targetPosition, long length) {
    long[] from = {position};
    long[] to = {targetPosition};
    long done = 0;
    try {
      while (done < length) {
        long left = length - done;
        long count =
            call(
                () ->
                    Libc.Copying.copy_file_range(descriptor, from, target.descriptor, to, left, 0));
        if (count == 0) {
          break;
        }
        done += count;
      }
      return done;
    } catch (IOException | LinkageError notOffered) {
      return done;
    }
  }

  /** Makes a call on the descriptor; false if the C library lacks it. */
  boolean offers(IntUnaryOperator systemCall) throws IOException {
    try {
      call(() -> systemCall.applyAsInt(descriptor));
      return true;
    } catch (LinkageError notOffered) {
      return false;
    }
  }

  boolean reflink(NativeFile source) throws IOException {
    return offers(target -> Libc.Writing.ioctl(target, Libc.FICLONE, source.descriptor));
  }

  /** Takes direct buffers only. */
  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    int count =
        (int) call(() -> Libc.pread(descriptor, Libc.addressOf(into), into.remaining(), position));
    into.position(into.position() + count);
    return count == 0 ? -1 : count;
  }

  @Override
  public void close() {
    long stamp = inUse.writeLock();
    if (!closed) {
      closed = true;
      Libc.close(descriptor);
    }
    inUse.unlockWrite(stamp);
  }

  private long call(LongSupplier systemCall) throws IOException {
    long stamp = inUse.readLock();
    try {
      while (!closed) {
        long result = systemCall.getAsLong();
        if (result >= 0) {
          return result;
        }
        int errno = Libc.errno();
        if (errno != Libc.EINTR) {
          throw new IOException(Libc.strerror(errno));
        }
      }
      throw new ClosedChannelException();
    } finally {
      inUse.unlockRead(stamp);
    }
  }
}
