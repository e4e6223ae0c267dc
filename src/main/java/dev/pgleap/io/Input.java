package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One open file, pipe or URL, read through cursors. It picks their {@link RangeReader}: by the
 * settings, else by a saved probe, else by defaults. Thread-safe, but a pipe has only one cursor.
 */
public final class Input implements Closeable {
  /** Below this, measuring would cost more than any choice could save. */
  public static final long WORTH_TUNING = 32 << 20;

  public static final int DEFAULT_CONCURRENCY = 16;
  public static final int DEFAULT_COMBINE_LIMIT = 128 << 10;

  private static final int LARGEST_REQUEST = 1 << 20;

  /** With fewer planned runs than this, the kernel's readahead wastes too little to matter. */
  private static final int SCATTERED_RUNS = 32;

  private final IoContext context;
  private final IoSettings settings;
  private final ByteSource source;
  private final Optional<Probe> probe;
  private final RangeReader plain;
  private @Nullable ReadAhead readAhead;
  private volatile RangeReader defaultReader;

  Input(IoContext context, ByteSource source) {
    this.context = context;
    this.source = source;
    settings = context.settings();
    probe =
        source instanceof FileSource file
                && file.size() >= WORTH_TUNING
                && settings.probeCache().isPresent()
            ? Probe.load(settings.probeCache().get(), file.path())
            : Optional.empty();
    plain = new CountingReader(source, source, context, false);
    defaultReader = plain;
    if (remote()) {
      int largest = settings.combineLimit().orElse(LARGEST_REQUEST);
      defaultReader =
          startReadAhead(plain, Math.min(combineLimit(), largest), largest, ReadAheadBudget.BYTES);
    } else if (settings.directIo().orElse(false) && directReader().isPresent()) {
      defaultReader = directWithReadAhead(combineLimit());
    } else if (settings.prefetch().orElse(false)) {
      defaultReader = prefetching(newPlan().add(0, size()));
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

  /** As {@link ByteSource#beside}, for a local file too. */
  public @Nullable SideFile beside(String suffix) throws IOException {
    Path file = path().map(it -> it.resolveSibling(it.getFileName() + suffix)).orElse(null);
    return file != null && Files.exists(file) ? SideFile.of(file) : source.beside(suffix);
  }

  /** The saved probe of this file's device; small files go without. */
  public Optional<Probe> probe() {
    return probe;
  }

  public int combineLimit() {
    int unnamed = probe.isPresent() ? probe.get().combineLimit() : DEFAULT_COMBINE_LIMIT;
    return settings.combineLimit().orElse(unnamed);
  }

  public int concurrency() {
    int unnamed = probe.isPresent() ? probe.get().concurrency() : DEFAULT_CONCURRENCY;
    return settings.concurrency().orElse(unnamed);
  }

  public Cursor cursor(long position) {
    return new Cursor(this, position);
  }

  /** A cursor for one short range after a jump. It is one read, and nothing is read ahead of it. */
  public Cursor isolatedCursor(long position, int length) {
    context.counters().sought();
    Cursor cursor = cursor(position);
    cursor.use(remote() ? plain : defaultReader.afterSeek(), length + BufferPool.PAGE);
    cursor.wantUpTo(position + length);
    return cursor;
  }

  /** Lends a range, or as much of it as the file has, in a little-endian buffer. */
  public void inspect(long position, int length, Consumer<ByteBuffer> inspector)
      throws IOException {
    ByteBuffer bytes = context.buffers().take((int) Math.min(length, size() - position));
    defaultReader.readFully(position, bytes, size());
    inspector.accept(bytes.flip().order(ByteOrder.LITTLE_ENDIAN));
    context.buffers().give(bytes);
  }

  /** Times a few reads between two positions. */
  public ReadTimings timeReads(long start, long end) throws IOException {
    return ReadTimings.take(plain, context, start, end);
  }

  /** An empty plan, which merges across the gaps that are not worth a read of their own. */
  public Ranges newPlan() {
    return new Ranges(remote() ? DEFAULT_COMBINE_LIMIT : 0);
  }

  /** Says which ranges will be read, so that they, and only they, can be fetched ahead. */
  public synchronized void plan(Ranges wanted) throws IOException {
    if (readAhead != null && defaultReader.equals(readAhead)) {
      readAhead.plan(wanted);
    } else if (settings.prefetch().isPresent() ? settings.prefetch().get() : prefetchPays(wanted)) {
      defaultReader = prefetching(wanted);
    }
  }

  /** The reader that new cursors use. */
  public RangeReader defaultReader() {
    return defaultReader;
  }

  /** Whether large reads between two positions can bypass the page cache at no great loss. */
  public boolean directReadsPay(long start, long end) throws IOException {
    Optional<RangeReader> direct = directForLargeReads();
    return direct.isPresent() && ReadTimings.keepsUp(direct.get(), plain, context, start, end);
  }

  /** Around the page cache, one read at a time; the default reader where that cannot be done. */
  public RangeReader direct(boolean largeReads) {
    return (largeReads ? directForLargeReads() : directReader()).orElse(defaultReader);
  }

  /** Around the page cache, with reads in flight; the default reader where that cannot be done. */
  public synchronized RangeReader directWithReadAhead(int readSize) {
    Optional<RangeReader> direct = directForLargeReads();
    if (direct.isEmpty()) {
      return defaultReader;
    }
    long memory = 2L * (concurrency() + 1) * readSize;
    return readAhead != null ? readAhead : startReadAhead(direct.get(), readSize, readSize, memory);
  }

  @Override
  public synchronized void close() throws IOException {
    try (source) {
      if (readAhead != null) {
        readAhead.close();
      }
    }
  }

  Optional<NativeFile> nativeFile() {
    return source instanceof FileSource file ? file.nativeFile() : Optional.empty();
  }

  PgleapException shrank(long position) {
    return CountingReader.shrank(source, position);
  }

  private Optional<RangeReader> directReader() {
    return source instanceof FileSource file
        ? file.direct().map(handle -> new CountingReader(source, handle, context, true))
        : Optional.empty();
  }

  private Optional<RangeReader> directForLargeReads() {
    Optional<RangeReader> direct = directReader();
    if (direct.isPresent() && size() >= WORTH_TUNING) {
      context.buffers().useHugePages();
    }
    return direct;
  }

  private ReadAhead startReadAhead(RangeReader inner, int smallest, int largest, long memory) {
    int inFlight = settings.prefetch().orElse(true) ? concurrency() : 0;
    ReadAhead.Limits limits = new ReadAhead.Limits(smallest, largest, inFlight, memory);
    readAhead = new ReadAhead(inner, size(), context, limits);
    return readAhead;
  }

  private boolean prefetchPays(Ranges wanted) throws IOException {
    NavigableMap<Long, Long> runs = wanted.runs();
    return path().isPresent()
        && runs.size() >= SCATTERED_RUNS
        && runs.entrySet().stream().mapToLong(run -> run.getValue() - run.getKey()).sum()
            >= WORTH_TUNING
        && (probe.isEmpty() || probe.get().prefetch())
        && !timeReads(runs.firstKey(), runs.lastEntry().getValue()).cached();
  }

  private RangeReader prefetching(Ranges wanted) {
    Optional<NativeFile> opened = nativeFile();
    if (opened.isEmpty() || !opened.get().advise(0, 0, Libc.FADV_RANDOM)) {
      return plain;
    }
    NativeFile file = opened.get();
    Prefetch.Adviser adviser =
        (position, length) -> {
          if (file.advise(position, length, Libc.FADV_WILLNEED)) {
            context.counters().usedPrefetch();
          }
        };
    RangeReader planned = new CountingReader(source, file, context, false);
    return new Prefetch(planned, plain, adviser, wanted, combineLimit(), concurrency());
  }
}
