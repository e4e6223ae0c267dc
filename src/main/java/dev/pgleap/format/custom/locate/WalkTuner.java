package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoSettings;
import dev.pgleap.io.ReadAheadBudget;
import dev.pgleap.io.ReadTimings;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Settles what the options leave on {@code auto}, from the chunk sizes met so far, the saved probe
 * and a few timed reads of what lies ahead. docs/tuning.md gives the rules, and docs/experiments.md
 * the measurements.
 */
final class WalkTuner {
  /** A request takes about as long as the transfer of this many bytes. */
  private static final long REMOTE_DISTANCE = 2 << 20;

  /** How far one set of timings is trusted, since a file may be cached in part. */
  private static final long TIMINGS_REACH = 1L << 30;

  /** Direct I/O has no kernel readahead to make small reads large. */
  private static final int DIRECT_READ_SIZE = 1 << 20;

  /** Setting up direct I/O takes about as long as it saves on this many bytes. */
  private static final long WORTH_DIRECT_IO = 256 << 20;

  /** Seeks slower than this mean a spinning disk, which serves only one at a time. */
  private static final long SLOW_SEEK_NANOS = 2_000_000;

  /** Seeks in flight together are taken to be at most this many times cheaper. */
  private static final int PARALLEL_SEEK_GAIN = 4;

  private final Input input;
  private final IoSettings settings;
  private final Optional<SkipStrategy> namedSkip;
  private final Locator locator;
  private @Nullable ReadTimings timings;
  private long timedUpTo;
  private @Nullable Boolean directKeepsUp;

  WalkTuner(Input input, Framing framing, ReadOptions options) {
    this.input = input;
    boolean shortcut = options.locator() == Locator.TAIL || options.locator() == Locator.LEAP;
    locator = !framing.standard() ? Locator.WALK : shortcut ? Locator.AUTO : options.locator();
    namedSkip = options.skip();
    settings = input.context().settings();
  }

  /** The settings before any chunk has been seen. */
  WalkSettings opening() {
    return new WalkSettings(skip(savedDistance()), true, false, input.combineLimit(), 0);
  }

  /**
   * The settings from a position on.
   *
   * @param keep whether the bytes will be read again, so that the page cache should keep them
   */
  WalkSettings next(long position, long meanChunk, boolean keep) throws IOException {
    boolean tuned = timings != null || input.size() - position >= Input.WORTH_TUNING;
    if (input.remote() || !tuned) {
      SkipStrategy skip = skip(savedDistance());
      int threads = locator == Locator.PARALLEL ? threads(input.combineLimit()) : 0;
      return new WalkSettings(skip, reads(skip, meanChunk), false, input.combineLimit(), threads);
    }
    ReadTimings ahead = timingsFrom(position);
    SkipStrategy skip = skip(distance(ahead));
    boolean reading = reads(skip, meanChunk);
    if (namedSkip.isEmpty()) {
      input.context().counters().usedSkip((reading ? SkipStrategy.READ : SkipStrategy.SEEK).name());
    }
    boolean direct =
        settings.directIo().isPresent()
            ? settings.directIo().get()
            : reading && !keep && !ahead.cached() && directPays(position);
    boolean sized = settings.combineLimit().isPresent();
    int readSize = direct && reading && !sized ? DIRECT_READ_SIZE : input.combineLimit();
    return new WalkSettings(
        skip, reading, direct, readSize, threads(ahead, reading, direct, readSize));
  }

  private boolean directPays(long position) throws IOException {
    if (settings.prefetch().isPresent()) {
      return false; // Whoever sets it means the page cache's prefetch.
    }
    if (directKeepsUp == null && input.size() - position >= WORTH_DIRECT_IO) {
      directKeepsUp =
          input.probe().isPresent()
              ? input.probe().get().directIo()
              : input.directReadsPay(position, timedUpTo);
    }
    return Boolean.TRUE.equals(directKeepsUp);
  }

  /**
   * A parallel walk overlaps the waits for seeks. With direct I/O it also saves the copy that
   * read-ahead would make; but a spinning disk is faster with one stream.
   */
  private int threads(ReadTimings ahead, boolean reading, boolean direct, int readSize) {
    boolean waiting = !reading && !ahead.cached();
    boolean pays = waiting || (reading && direct && ahead.seekNanos() < SLOW_SEEK_NANOS);
    if (locator != Locator.PARALLEL && !(locator == Locator.AUTO && pays)) {
      return 0;
    }
    // Threads that do not wait keep a processor busy, and too many starve the JIT compiler.
    return waiting || settings.concurrency().isPresent()
        ? threads(readSize)
        : Math.min(threads(readSize), 2 * Runtime.getRuntime().availableProcessors());
  }

  private int threads(int readSize) {
    return (int) Math.min(input.concurrency(), ReadAheadBudget.BYTES / 2 / readSize);
  }

  /** A seek reads a page anyway, so it cannot win over a shorter gap. */
  private long distance(ReadTimings ahead) {
    long alone = input.probe().isPresent() && !ahead.cached() ? savedDistance() : ahead.crossover();
    boolean together =
        (locator == Locator.AUTO || locator == Locator.PARALLEL)
            && ahead.seekNanos() < SLOW_SEEK_NANOS;
    int gain = together ? Math.min(input.concurrency(), PARALLEL_SEEK_GAIN) : 1;
    return Math.max(BufferPool.PAGE, alone / gain);
  }

  private long savedDistance() {
    if (input.probe().isPresent()) {
      return input.probe().get().skipDistance();
    }
    return input.remote() && namedSkip.isEmpty() ? REMOTE_DISTANCE : BufferPool.PAGE;
  }

  private SkipStrategy skip(long autoDistance) {
    if (namedSkip.isEmpty()) {
      return SkipStrategy.hybrid(autoDistance);
    }
    SkipStrategy named = namedSkip.get();
    @SuppressWarnings("ReferenceEquality") // An equal hybrid has its distance by choice.
    boolean unsized = named == SkipStrategy.HYBRID;
    return unsized ? SkipStrategy.hybrid(savedDistance()) : named;
  }

  private static boolean reads(SkipStrategy skip, long gap) {
    return skip.choose(gap) == SkipStrategy.Move.READ;
  }

  private ReadTimings timingsFrom(long position) throws IOException {
    if (timings == null
        || (position >= timedUpTo && input.size() - position >= Input.WORTH_TUNING)) {
      timedUpTo = Math.min(input.size(), position + TIMINGS_REACH);
      ReadTimings fresh = input.timeReads(position, timedUpTo);
      // A parallel walk distorts later timings, which matter only where the cache ends.
      if (timings == null || timings.cached() != fresh.cached()) {
        timings = fresh;
      }
    }
    return timings;
  }
}
