package dev.pgleap.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Positional reads and writes for many threads. Interrupting one user of a {@code FileChannel}
 * closes it for all; an asynchronous channel that runs on the caller's thread has no such flaw.
 */
final class SharedFile implements RangeReader, Closeable {
  private final AsynchronousFileChannel channel;

  SharedFile(Path path, OpenOption... options) throws IOException {
    channel = AsynchronousFileChannel.open(path, Set.of(options), new CallingThread());
  }

  long size() throws IOException {
    return channel.size();
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    return Failures.await(channel.read(into, position));
  }

  int write(long position, ByteBuffer bytes) throws IOException {
    return Failures.await(channel.write(bytes, position));
  }

  void truncate() throws IOException {
    channel.truncate(0);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  /** The channel takes only a whole executor service; this pool never starts a thread. */
  private static final class CallingThread extends ThreadPoolExecutor {
    CallingThread() {
      super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
    }

    @Override
    public void execute(Runnable task) {
      task.run();
    }
  }
}
