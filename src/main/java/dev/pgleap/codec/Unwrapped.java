package dev.pgleap.codec;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The archive inside a compressed file, as a pipe. Damage to the wrapping reads as the end of the
 * archive, so that all before it stays usable; {@link #damage} and {@link #finish} report it.
 */
public final class Unwrapped implements ByteSource {
  private final Input outer;
  private final EntryData decoded;
  private final ReentrantLock reading = new ReentrantLock();
  private ByteBuffer run = ByteBuffer.allocate(0);
  private boolean ended;
  private volatile @Nullable CorruptArchiveException damage;

  /** Takes charge of the compressed file and of its decoded bytes. */
  public Unwrapped(Input outer, EntryData decoded) {
    this.outer = outer;
    this.decoded = decoded;
  }

  @Override
  public String name() {
    return outer.name();
  }

  @Override
  public long size() {
    return -1;
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    reading.lock();
    try {
      if (!run.hasRemaining() && !advance()) {
        return -1;
      }
      int count = Math.min(run.remaining(), into.remaining());
      into.put(run.slice(run.position(), count));
      run.position(run.position() + count);
      return count;
    } finally {
      reading.unlock();
    }
  }

  /** The damage to the wrapping that has shown so far. */
  public @Nullable CorruptArchiveException damage() {
    return damage;
  }

  /** Reads to the end, where the wrapping has its checksum, and throws any damage to it. */
  public void finish() throws IOException {
    reading.lock();
    try {
      while (advance()) {
        run.position(run.limit());
      }
    } finally {
      reading.unlock();
    }
    CorruptArchiveException found = damage;
    if (found != null) {
      throw found;
    }
  }

  private boolean advance() throws IOException {
    try {
      ByteBuffer next = ended ? null : decoded.next();
      if (next != null) {
        run = next;
        return true;
      }
    } catch (CorruptArchiveException e) {
      damage =
          new CorruptArchiveException(
              e.file(), e.offset(), "in the compression around the archive, " + e.problem());
    }
    ended = true;
    return false;
  }

  /** A reader may be stuck on the pipe, and its decoder must not be freed under it. */
  @Override
  public void close() throws IOException {
    outer.close();
    if (reading.tryLock()) {
      try {
        run = ByteBuffer.allocate(0);
        decoded.close();
      } finally {
        reading.unlock();
      }
    }
  }
}
