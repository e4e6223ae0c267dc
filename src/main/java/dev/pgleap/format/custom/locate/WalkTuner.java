package dev.pgleap.format.custom.locate;

import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Input;
import dev.pgleap.io.ReadTimings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Settles what the options leave on {@code auto}, from the chunk sizes met so far, the saved probe
 * and a survey of what lies ahead. docs/tuning.md gives the rules and the measurements behind them.
 */
final class WalkTuner {
  /** A request takes about as long as the transfer of this many bytes. */
  private static final long REMOTE_DISTANCE = 2 << 20;

  /** How far one survey is trusted, since a file may be cached in part. */
  private static final long SURVEY_REACH = 1L << 30;

  /** Direct I/O has no kernel readahead to make small reads large. */
  private static final int DIRECT_READ_SIZE = 1 << 20;

  /** Setting up direct I/O takes about as long as it saves on this many bytes. */
  private static final long WORTH_DIRECT_IO = 256 << 20;

  /** Seeks slower than this mean a moving arm, which can make only one at a time. */
  private static final long SLOW_SEEK_NANOS = 2_000_000;

  /** Seeks in flight together are taken to be at most this many times cheaper. */
  private static final int PARALLEL_SEEK_GAIN = 4;

  private static final int SCOUT_MEMORY = 64 << 20;

  private final Input input;
  private final ReadOptions options;
  private final Locator locator;
  private @Nullable ReadTimings survey;
  private long surveyedUpTo;
  private @Nullable Boolean directKeepsUp;

  /** The locator is {@code AUTO}, {@code PARALLEL}, or any other for a plain walk. */
  WalkTuner(Input input, Locator locator) {
    this.input = input;
    this.locator = locator;
    options = input.context().options();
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
    boolean tuned = survey != null || input.size() - position >= Input.WORTH_TUNING;
    if (input.remote() || !tuned) {
      SkipStrategy skip = skip(savedDistance());
      int scouts = locator == Locator.PARALLEL ? scouts(input.combineLimit()) : 0;
      return new WalkSettings(skip, reads(skip, meanChunk), false, input.combineLimit(), scouts);
    }
    ReadTimings ahead = surveyFrom(position);
    SkipStrategy skip = skip(distance(ahead));
    boolean reading = reads(skip, meanChunk);
    if (options.skip().isEmpty()) {
      input.context().counters().usedSkip((reading ? SkipStrategy.READ : SkipStrategy.SEEK).name());
    }
    boolean direct =
        options.directIo().isPresent()
            ? options.directIo().get()
            : reading && !keep && !ahead.cached() && directPays(position);
    boolean sized = options.ioCombineLimit().isPresent();
    int readSize = direct && reading && !sized ? DIRECT_READ_SIZE : input.combineLimit();
    return new WalkSettings(
        skip, reading, direct, readSize, scouts(ahead, reading, direct, readSize));
  }

  private boolean directPays(long position) throws IOException {
    if (options.prefetch().isPresent()) {
      return false; // Whoever sets it means the page cache's prefetch.
    }
    if (directKeepsUp == null && input.size() - position >= WORTH_DIRECT_IO) {
      directKeepsUp =
          input.probe().isPresent()
              ? input.probe().get().directIo()
              : input.directReadsPay(position, surveyedUpTo);
    }
    return Boolean.TRUE.equals(directKeepsUp);
  }

  /**
   * ParallelWalk overlap the waits for seeks. With direct I/O they also walk the very buffers that
   * the device filled, which read-ahead would copy; but a moving arm is faster with one stream.
   */
  private int scouts(ReadTimings ahead, boolean reading, boolean direct, int readSize) {
    boolean waiting = !reading && !ahead.cached();
    boolean pays = waiting || (reading && direct && ahead.seekNanos() < SLOW_SEEK_NANOS);
    if (locator != Locator.PARALLEL && !(locator == Locator.AUTO && pays)) {
      return 0;
    }
    // ParallelWalk that do not wait keep a processor busy, and too many starve the JIT compiler.
    return waiting || options.ioConcurrency().isPresent()
        ? scouts(readSize)
        : Math.min(scouts(readSize), 2 * Runtime.getRuntime().availableProcessors());
  }

  private int scouts(int readSize) {
    return Math.min(input.concurrency(), SCOUT_MEMORY / readSize);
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
    return input.remote() && options.skip().isEmpty() ? REMOTE_DISTANCE : BufferPool.PAGE;
  }

  private SkipStrategy skip(long autoDistance) {
    if (options.skip().isEmpty()) {
      return SkipStrategy.hybrid(autoDistance);
    }
    SkipStrategy named = options.skip().get();
    @SuppressWarnings("ReferenceEquality") // An equal hybrid has its distance by choice.
    boolean unsized = named == SkipStrategy.HYBRID;
    return unsized ? SkipStrategy.hybrid(savedDistance()) : named;
  }

  private static boolean reads(SkipStrategy skip, long gap) {
    return skip.choose(gap) == SkipStrategy.Move.READ;
  }

  private ReadTimings surveyFrom(long position) throws IOException {
    if (survey == null
        || (position >= surveyedUpTo && input.size() - position >= Input.WORTH_TUNING)) {
      surveyedUpTo = Math.min(input.size(), position + SURVEY_REACH);
      ReadTimings fresh = input.timeReads(position, surveyedUpTo);
      // ParallelWalk distort the times of later surveys, which matter only where the cache ends.
      if (survey == null || survey.cached() != fresh.cached()) {
        survey = fresh;
      }
    }
    return survey;
  }
}
