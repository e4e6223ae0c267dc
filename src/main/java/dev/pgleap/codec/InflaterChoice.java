package dev.pgleap.codec;

import dev.pgleap.io.Counters;
import dev.pgleap.io.IsalInflater;
import java.util.concurrent.atomic.AtomicLong;

/** Turns an archive from zlib to ISA-L once it has shown enough data for that. Thread-safe. */
final class InflaterChoice {
  /** Less compressed data than this does not repay the loading of JNA and the library. */
  static final long USUAL_ZLIB_BYTES = 4 << 20;

  private final AtomicLong zlibBytesLeft;
  private final Counters counters;

  InflaterChoice(long zlibBytes, Counters counters) {
    zlibBytesLeft = new AtomicLong(zlibBytes);
    this.counters = counters;
  }

  /** Once true, it stays so. */
  boolean isIsal() {
    boolean isal = zlibBytesLeft.get() <= 0 && IsalInflater.isAvailable();
    counters.usedDecoder(isal ? "isa-l" : "zlib");
    return isal;
  }

  /** Returns whether ISA-L may yet take over. */
  boolean countZlibInput(int bytes) {
    return zlibBytesLeft.addAndGet(-bytes) > 0 || IsalInflater.isAvailable();
  }
}
