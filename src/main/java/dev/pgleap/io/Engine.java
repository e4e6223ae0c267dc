package dev.pgleap.io;

import dev.pgleap.api.IoStats;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;

/** What all the files of one archive share: options, buffers and counters. Thread-safe. */
public final class Engine {
  private final ReadOptions options;
  private final BufferPool buffers = new BufferPool();
  private final Counters counters;

  public Engine(ReadOptions options) {
    this.options = options;
    counters = new Counters(options.skip().orElse(SkipStrategy.HYBRID).name());
  }

  /** Takes charge of a source; closing the result closes it. Cheap enough to do per table. */
  public Input open(ByteSource source) {
    return new Input(this, source);
  }

  public ReadOptions options() {
    return options;
  }

  public BufferPool buffers() {
    return buffers;
  }

  public Counters counters() {
    return counters;
  }

  public IoStats stats() {
    return counters.snapshot();
  }
}
