package dev.pgleap.api;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to open and read an archive. Immutable; the defaults suit most uses. */
public final class ReadOptions {
  private final @Nullable ArchiveFormat format;
  private final MessageListener messages;
  private final @Nullable ProgressListener progress;
  private final @Nullable Cancellation cancellation;
  private final @Nullable SkipStrategy skip;
  private final @Nullable Locator locator;
  private final @Nullable Boolean prefetch;
  private final @Nullable Boolean directIo;
  private final @Nullable Integer ioConcurrency;
  private final @Nullable Integer ioCombineLimit;
  private final @Nullable Path offsetIndex;
  private final @Nullable Path probeCache;
  private final @Nullable String fromDatabase;
  private final @Nullable String sourceEncoding;

  private ReadOptions(Builder builder) {
    format = builder.format;
    messages = builder.messages;
    progress = builder.progress;
    cancellation = builder.cancellation;
    skip = builder.skip;
    locator = builder.locator;
    prefetch = builder.prefetch;
    directIo = builder.directIo;
    ioConcurrency = builder.ioConcurrency;
    ioCombineLimit = builder.ioCombineLimit;
    offsetIndex = builder.offsetIndex;
    probeCache = builder.probeCache;
    fromDatabase = builder.fromDatabase;
    sourceEncoding = builder.sourceEncoding;
  }

  /** {@return options that leave every choice to pgleap} */
  public static ReadOptions defaults() {
    return builder().build();
  }

  /** {@return a builder that starts from the defaults} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the format to insist on; empty to detect it} */
  public Optional<ArchiveFormat> format() {
    return Optional.ofNullable(format);
  }

  /** {@return the receiver of all messages about the archive and the work done with it} */
  public MessageListener messages() {
    return messages;
  }

  /** {@return the listener that follows each long operation on the archive} */
  public Optional<ProgressListener> progress() {
    return Optional.ofNullable(progress);
  }

  /** {@return the handle that stops all work on the archive} */
  public Optional<Cancellation> cancellation() {
    return Optional.ofNullable(cancellation);
  }

  /** {@return the skip strategy; empty to choose by measuring} */
  public Optional<SkipStrategy> skip() {
    return Optional.ofNullable(skip);
  }

  /** {@return how to find data that has no recorded offset} */
  public Locator locator() {
    if (locator != null) {
      return locator;
    }
    return skip == null ? Locator.AUTO : Locator.WALK;
  }

  /** {@return whether to ask for ranges before they are needed; empty to decide by measuring} */
  public Optional<Boolean> prefetch() {
    return Optional.ofNullable(prefetch);
  }

  /** {@return whether to bypass the page cache; empty to decide by measuring} */
  public Optional<Boolean> directIo() {
    return Optional.ofNullable(directIo);
  }

  /** {@return the most reads in flight; empty for what a probe found, or else 16} */
  public Optional<Integer> ioConcurrency() {
    return Optional.ofNullable(ioConcurrency);
  }

  /** {@return the size of a sequential read; empty for what a probe found, or else 128 kB} */
  public Optional<Integer> ioCombineLimit() {
    return Optional.ofNullable(ioCombineLimit);
  }

  /** {@return the index to use; empty to look for one beside the archive} */
  public Optional<Path> offsetIndex() {
    return Optional.ofNullable(offsetIndex);
  }

  /** {@return the folder of saved probes; empty to use none} */
  public Optional<Path> probeCache() {
    return Optional.ofNullable(probeCache);
  }

  /** {@return the one database of pg_dumpall's output that is read} */
  public Optional<String> fromDatabase() {
    return Optional.ofNullable(fromDatabase);
  }

  /** {@return the encoding of a plain dump, where it was given} */
  public Optional<String> sourceEncoding() {
    return Optional.ofNullable(sourceEncoding);
  }

  /** Collects options. */
  public static final class Builder {
    private @Nullable ArchiveFormat format;
    private MessageListener messages = MessageListener.NONE;
    private @Nullable ProgressListener progress;
    private @Nullable Cancellation cancellation;
    private @Nullable SkipStrategy skip;
    private @Nullable Locator locator;
    private @Nullable Boolean prefetch;
    private @Nullable Boolean directIo;
    private @Nullable Integer ioConcurrency;
    private @Nullable Integer ioCombineLimit;
    private @Nullable Path offsetIndex;
    private @Nullable Path probeCache;
    private @Nullable String fromDatabase;
    private @Nullable String sourceEncoding;

    private Builder() {}

    /**
     * Treats one database of pg_dumpall's output as the archive.
     *
     * @param name the database's name
     * @return this builder
     */
    public Builder fromDatabase(String name) {
      fromDatabase = name;
      return this;
    }

    /**
     * Reads a plain dump in an encoding, whatever it declares. For the other formats there is
     * {@link RestoreOptions.Builder#sourceEncoding}.
     *
     * @param name PostgreSQL's name for it, or UTF16 to confirm that such a file's text is right
     * @return this builder
     */
    public Builder sourceEncoding(String name) {
      sourceEncoding = name;
      return this;
    }

    /**
     * Insists on a format, as {@code -F} does.
     *
     * @param format the container to expect
     * @return this builder
     */
    public Builder format(ArchiveFormat format) {
      this.format = format;
      return this;
    }

    /**
     * Sets the receiver of warnings and steps.
     *
     * @param messages the receiver
     * @return this builder
     */
    public Builder messages(MessageListener messages) {
      this.messages = messages;
      return this;
    }

    /**
     * Follows verifying, extracting, reading rows, repacking, indexing and restoring.
     *
     * @param progress the listener; one in a restore's own options takes its place there
     * @return this builder
     */
    public Builder progress(ProgressListener progress) {
      this.progress = progress;
      return this;
    }

    /**
     * Lets another thread stop whatever is being done with the archive.
     *
     * @param cancellation once it is cancelled, the archive gives no more data
     * @return this builder
     */
    public Builder cancellation(Cancellation cancellation) {
      this.cancellation = cancellation;
      return this;
    }

    /**
     * Sets how to cross unwanted bytes. This implies {@link Locator#WALK} unless a locator is set.
     *
     * @param skip the strategy
     * @return this builder
     */
    public Builder skip(SkipStrategy skip) {
      this.skip = skip;
      return this;
    }

    /**
     * Sets how to find data that has no recorded offset.
     *
     * @param locator the locator
     * @return this builder
     */
    public Builder locator(Locator locator) {
      this.locator = locator;
      return this;
    }

    /**
     * Turns prefetching on or off. Where the platform lacks it, reading goes on without.
     *
     * @param prefetch whether to ask for ranges before they are needed
     * @return this builder
     */
    public Builder prefetch(boolean prefetch) {
      this.prefetch = prefetch;
      return this;
    }

    /**
     * Turns direct I/O on or off. Where the platform lacks it, reading goes on without.
     *
     * @param directIo whether to bypass the page cache
     * @return this builder
     */
    public Builder directIo(boolean directIo) {
      this.directIo = directIo;
      return this;
    }

    /**
     * Limits the reads in flight.
     *
     * @param ioConcurrency from 1 to 256
     * @return this builder
     */
    public Builder ioConcurrency(int ioConcurrency) {
      if (ioConcurrency < 1 || ioConcurrency > 256) {
        throw new IllegalArgumentException("the I/O concurrency must be in range 1..256");
      }
      this.ioConcurrency = ioConcurrency;
      return this;
    }

    /**
     * Sets the size of a sequential read, which is also the limit for merging adjacent ranges.
     *
     * @param ioCombineLimit in bytes, from 512 to 16 MB
     * @return this builder
     */
    public Builder ioCombineLimit(int ioCombineLimit) {
      if (ioCombineLimit < 512 || ioCombineLimit > 16 << 20) {
        throw new IllegalArgumentException("the I/O combine limit must be from 512 bytes to 16 MB");
      }
      this.ioCombineLimit = ioCombineLimit;
      return this;
    }

    /**
     * Names an offset index that is not beside the archive.
     *
     * @param offsetIndex the index file
     * @return this builder
     */
    public Builder offsetIndex(Path offsetIndex) {
      this.offsetIndex = offsetIndex;
      return this;
    }

    /**
     * Names the folder in which {@code pgleap probe} saves its results. The command line uses
     * {@code $XDG_CACHE_HOME/pgleap}; the library uses none unless told.
     *
     * @param probeCache the folder, which need not exist
     * @return this builder
     */
    public Builder probeCache(Path probeCache) {
      this.probeCache = probeCache;
      return this;
    }

    /** {@return the options} */
    public ReadOptions build() {
      return new ReadOptions(this);
    }
  }
}
