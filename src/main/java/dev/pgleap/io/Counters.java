package dev.pgleap.io;

import dev.pgleap.api.IoStats;
import dev.pgleap.api.SkipStrategy;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;

/** What reading one archive has cost, and the choices made on the way. Thread-safe. */
public final class Counters {
  private final long startNanos = System.nanoTime();
  private final StorageMeter storage = StorageMeter.ofProcess();
  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong seeks = new AtomicLong();
  private final AtomicLong walked = new AtomicLong();
  private final AtomicLong requested = new AtomicLong();
  private final Set<String> decoders = new CopyOnWriteArraySet<>();
  private volatile String locator = "none";
  private volatile String skip = SkipStrategy.HYBRID.name();
  private volatile boolean prefetch;
  private volatile boolean directIo;

  private record Snapshot(
      String locator,
      String skip,
      boolean prefetch,
      boolean directIo,
      String decoder,
      long reads,
      long seeks,
      long bytesWalked,
      long bytesRequested,
      OptionalLong bytesFromStorage,
      Duration elapsed)
      implements IoStats {}

  public IoStats snapshot() {
    return new Snapshot(
        locator,
        skip,
        prefetch,
        directIo,
        decoders.isEmpty() ? "none" : String.join(",", decoders),
        reads.get(),
        seeks.get(),
        walked.get(),
        requested.get(),
        storage.bytesRead(),
        Duration.ofNanos(System.nanoTime() - startNanos));
  }

  public long bytesWalked() {
    return walked.get();
  }

  public void walked(long bytes) {
    walked.addAndGet(bytes);
  }

  public void usedLocator(String name) {
    locator = name;
  }

  public void usedSkip(String name) {
    skip = name;
  }

  public void usedDecoder(String name) {
    decoders.add(name);
  }

  void usedPrefetch() {
    prefetch = true;
  }

  void usedDirectIo() {
    directIo = true;
  }

  void read(long bytes) {
    reads.incrementAndGet();
    requested.addAndGet(bytes);
  }

  public void sought() {
    seeks.incrementAndGet();
  }
}
