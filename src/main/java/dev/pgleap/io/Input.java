package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One open file, pipe or URL, read through cursors. It picks their {@link RangeReader}: by the
 * options, else by a saved probe, else by defaults. Thread-safe, but a pipe has only one cursor.
 */
public final class Input implements Closeable {
  /** Below this, measuring would cost more than any choice could save. */
  public static final long WORTH_TUNING = 32 << 20;

  public static final int DEFAULT_CONCURRENCY = 16;
  public static final int DEFAULT_COMBINE_LIMIT = 128 << 10;

  private static final int LARGEST_REQUEST = 1 << 20;
  private static final long READ_AHEAD_MEMORY = 64 << 20;

  /** With fewer planned runs than this, the kernel's readahead wastes too little to matter. */
  private static final int SCATTERED_RUNS = 32;

  private final IoContext context;
  private final ReadOptions options;
  private final ByteSource source;
  private final Optional<Probe> probe;
  private final RangeReader plain;
  private final ReopenedFile reopened;
  private @Nullable ReadAhead readAhead;
  private volatile RangeReader defaultReader;

  Input(IoContext context, ByteSource source) {
    this.context = context;
    this.source = source;
    options = context.options();
    probe =
        source instanceof FileSource file
                && file.size() >= WORTH_TUNING
                && options.probeCache().isPresent()
            ? Probe.load(options.probeCache().get(), file.path())
            : Optional.empty();
    plain = new CountingReader(source, context.counters(), false);
    reopened = new ReopenedFile(source, context);
    defaultReader = plain;
    if (remote()) {
      int largest = options.ioCombineLimit().orElse(LARGEST_REQUEST);
      defaultReader =
          startReadAhead(plain, Math.min(combineLimit(), largest), largest, READ_AHEAD_MEMORY);
    } else if (options.directIo().orElse(false) && reopened.direct().isPresent()) {
      defaultReader = directWithReadAhead(combineLimit());
    } else if (options.prefetch().orElse(false)) {
      defaultReader = prefetching(Ranges.whole(size()));
    }
  }

  public IoContext context() {
    return context;
  }

  public String name() {
    return source.name();
  }

  /** The length, or -1 for a pipe. */
  public long size() {
    return source.size();
  }

  public boolean forwardOnly() {
    return source.access() == ByteSource.Access.FORWARD;
  }

  public boolean remote() {
    return source.access() == ByteSource.Access.REMOTE;
  }

  /** The path, if this is a regular file that was opened by one. */
  public Optional<Path> path() {
    return source instanceof FileSource file ? Optional.of(file.path()) : Optional.empty();
  }

  /** The saved probe of this file's device; small files go without. */
  public Optional<Probe> probe() {
    return probe;
  }

  public int combineLimit() {
    int unnamed = probe.isPresent() ? probe.get().combineLimit() : DEFAULT_COMBINE_LIMIT;
    return options.ioCombineLimit().orElse(unnamed);
  }

  public int concurrency() {
    int unnamed = probe.isPresent() ? probe.get().concurrency() : DEFAULT_CONCURRENCY;
    return options.ioConcurrency().orElse(unnamed);
  }

  public Cursor cursor(long position) {
    return new Cursor(this, position);
  }

  /** Fills a pooled buffer from a range that lies within the file. */
  public void readFully(long position, ByteBuffer into) throws IOException {
    defaultReader.readFully(position, into, size());
  }

  /** Times a few reads between two positions. */
  public ReadTimings timeReads(long start, long end) throws IOException {
    return ReadTimings.take(plain, context, start, end);
  }

  /** A builder that merges across the gaps that are not worth a read of their own. */
  public Ranges.Builder newPlan() {
    return new Ranges.Builder(remote() ? DEFAULT_COMBINE_LIMIT : 0);
  }

  /** Says which ranges will be read, so that they, and only they, can be fetched ahead. */
  public synchronized void plan(Ranges wanted) throws IOException {
    if (readAhead != null && defaultReader.equals(readAhead)) {
      readAhead.plan(wanted);
    } else if (options.prefetch().isPresent() ? options.prefetch().get() : prefetchPays(wanted)) {
      defaultReader = prefetching(wanted);
    }
  }

  /** The reader that new cursors take. */
  public RangeReader defaultReader() {
    return defaultReader;
  }

  /** Whether large reads between two positions can bypass the page cache at no great loss. */
  public boolean directReadsPay(long start, long end) throws IOException {
    Optional<RangeReader> direct = directForLargeReads();
    return direct.isPresent() && ReadTimings.keepsUp(direct.get(), plain, context, start, end);
  }

  /**
   * Around the page cache, one read at a time; the defaultReader reader where that cannot be done.
   */
  public RangeReader direct(boolean largeReads) {
    return (largeReads ? directForLargeReads() : reopened.direct()).orElse(defaultReader);
  }

  /**
   * Around the page cache, with reads in flight; the defaultReader reader where that cannot be
   * done.
   */
  public synchronized RangeReader directWithReadAhead(int readSize) {
    Optional<RangeReader> direct = directForLargeReads();
    if (direct.isEmpty()) {
      return defaultReader;
    }
    long memory = Math.min(2L * (concurrency() + 1) * readSize, READ_AHEAD_MEMORY);
    return readAhead != null ? readAhead : startReadAhead(direct.get(), readSize, readSize, memory);
  }

  @Override
  public synchronized void close() throws IOException {
    try (source;
        reopened) {
      if (readAhead != null) {
        readAhead.close();
      }
    }
  }

  Optional<NativeFile> nativeFile() {
    return reopened.nativeFile();
  }

  PgleapException shrank(long position) {
    return CountingReader.shrank(source, position);
  }

  private Optional<RangeReader> directForLargeReads() {
    Optional<RangeReader> direct = reopened.direct();
    if (direct.isPresent() && size() >= WORTH_TUNING) {
      context.buffers().useHugePages();
    }
    return direct;
  }

  private ReadAhead startReadAhead(RangeReader inner, int smallest, int largest, long memory) {
    int inFlight = options.prefetch().orElse(true) ? concurrency() : 0;
    ReadAhead.Limits limits = new ReadAhead.Limits(smallest, largest, inFlight, memory);
    readAhead = new ReadAhead(inner, size(), context, limits);
    return readAhead;
  }

  private boolean prefetchPays(Ranges wanted) throws IOException {
    return path().isPresent()
        && wanted.count() >= SCATTERED_RUNS
        && wanted.totalBytes() >= WORTH_TUNING
        && (probe.isEmpty() || probe.get().prefetch())
        && !timeReads(wanted.start(0), wanted.end(wanted.count() - 1)).cached();
  }

  private RangeReader prefetching(Ranges wanted) {
    Optional<NativeFile> opened = reopened.nativeFile();
    if (opened.isEmpty() || !opened.get().advise(0, 0, NativeFile.Advice.RANDOM)) {
      return plain;
    }
    NativeFile file = opened.get();
    Prefetch.Adviser adviser =
        (position, length) -> {
          if (file.advise(position, length, NativeFile.Advice.WILL_NEED)) {
            context.counters().usedPrefetch();
          }
        };
    RangeReader planned = new CountingReader(file, context.counters(), false);
    return new Prefetch(planned, plain, adviser, wanted, combineLimit(), concurrency());
  }
}
