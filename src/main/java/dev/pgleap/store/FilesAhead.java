package dev.pgleap.store;

import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.Failures;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a remote folder's small files before they are opened, since waiting for each would take
 * longer than using it. Thread-safe.
 */
public final class FilesAhead implements Closeable {
  private static final int LARGEST_FILE = 1 << 20;
  private static final int IN_FLIGHT = 8;

  private final Store folder;
  private final Executor threads;
  private final Set<String> announced = new HashSet<>();
  private final Map<String, Fetch> fetches = new HashMap<>();

  private record Wanted(String file, long size) {}

  private record Fetch(Lane lane, long size, Future<byte[]> bytes) {}

  public FilesAhead(Store folder, Executor threads) {
    this.folder = folder;
    this.threads = threads;
  }

  /** One guess at the order in which files will be opened, with memory of its own. */
  public Lane newLane(int bytes) {
    return new Lane(bytes);
  }

  /** Any file of the folder, announced or not. */
  public ByteSource open(String file) throws IOException {
    Fetch fetch = take(file);
    return fetch == null
        ? folder.open(file)
        : ByteSource.of(
            new ByteArrayInputStream(Failures.await(fetch.bytes())), folder.nameOf(file));
  }

  @Override
  public synchronized void close() {
    announced.clear();
    fetches.clear();
  }

  private synchronized @Nullable Fetch take(String file) {
    announced.remove(file);
    Fetch fetch = fetches.remove(file);
    if (fetch != null) {
      fetch.lane().room += fetch.size();
      fetch.lane().fetchMore();
    }
    return fetch;
  }

  private byte[] read(Wanted wanted) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate((int) wanted.size());
    try (ByteSource source = folder.open(wanted.file())) {
      while (bytes.hasRemaining()) {
        if (source.read(bytes.position(), bytes) < 0) {
          throw new PgleapException(source.name() + " is shorter than it was listed", null);
        }
      }
    }
    return bytes.array();
  }

  public final class Lane {
    private final Queue<Wanted> queue = new ArrayDeque<>();
    private long room;
    private int inFlight;

    private Lane(int bytes) {
      room = bytes;
    }

    /** Announces the next file. A large one is left to its reader. */
    public void add(String file, long size) {
      synchronized (FilesAhead.this) {
        if (size <= LARGEST_FILE && !fetches.containsKey(file)) {
          announced.add(file);
          queue.add(new Wanted(file, size));
          fetchMore();
        }
      }
    }

    private void fetchMore() {
      while (inFlight < IN_FLIGHT && room > 0 && !queue.isEmpty()) {
        Wanted next = queue.remove();
        if (announced.remove(next.file())) {
          FutureTask<byte[]> task = new FutureTask<>(() -> read(next));
          fetches.put(next.file(), new Fetch(this, next.size(), task));
          room -= next.size();
          inFlight++;
          threads.execute(() -> run(task));
        }
      }
    }

    private void run(Runnable task) {
      task.run();
      synchronized (FilesAhead.this) {
        inFlight--;
        fetchMore();
      }
    }
  }
}
