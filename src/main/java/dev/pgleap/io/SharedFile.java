package dev.pgleap.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Positional reads and writes for many threads. Interrupting one user of a {@code FileChannel}
 * closes it for all; an asynchronous channel that runs on the caller's thread has no such flaw.
 */
final class SharedFile implements Closeable {
  private final AsynchronousFileChannel channel;

  SharedFile(Path path, OpenOption... options) throws IOException {
    channel = AsynchronousFileChannel.open(path, Set.of(options), new CallingThread());
  }

  long size() throws IOException {
    return channel.size();
  }

  int read(long position, ByteBuffer into) throws IOException {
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

  private static final class CallingThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
