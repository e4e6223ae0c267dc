package dev.pgleap.api;

import java.time.Duration;
import java.util.OptionalLong;

/**
 * How an archive was read, from its opening until this snapshot was taken. Only pgleap implements
 * this interface.
 */
public interface IoStats {
  /**
   * {@return what found the data: a {@link Locator} in lower case, {@code offsets} for recorded
   * offsets, {@code index}, or {@code none} if nothing had to be found}
   */
  String locator();

  /** {@return the name of the skip strategy in effect} */
  String skip();

  /** {@return whether pgleap asked for ranges before it needed them} */
  boolean prefetch();

  /** {@return whether any read bypassed the page cache} */
  boolean directIo();

  /**
   * {@return what decompressed the data, with commas and in the order of first use: {@code zlib},
   * {@code isa-l}, {@code lz4}, {@code zstd}, {@code xz} or {@code bzip2}; or {@code none}}
   */
  default String decoder() {
    return "none";
  }

  /** {@return the number of reads, or of requests for a URL} */
  long reads();

  /** {@return the number of jumps to a position that had not been read} */
  long seeks();

  /** {@return the length of the stretches that were crossed only to find what lies beyond them} */
  long bytesWalked();

  /** {@return the bytes that reads asked for and received} */
  long bytesRequested();

  /** {@return the bytes that the whole process made storage deliver; empty except on Linux} */
  OptionalLong bytesFromStorage();

  /** {@return the time since the archive was opened} */
  Duration elapsed();
}
