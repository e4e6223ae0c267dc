package dev.pgleap.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/** Simulated storage, with a clock of its own so that tests of tuning do not depend on time. */
public class MemorySource implements ByteSource {
  private final byte[] bytes;
  private final Access access;
  private final AtomicLong clock = new AtomicLong();
  private Random shortReads;
  private long seekNanos;
  private long nanosPerKilobyte;
  private long failFrom = Long.MAX_VALUE;
  private long next;

  public MemorySource(byte[] bytes, Access access) {
    this.bytes = bytes;
    this.access = access;
  }

  /** Makes reads return less than they were asked for, and now and then nothing. */
  public MemorySource withShortReads(long seed) {
    shortReads = new Random(seed);
    return this;
  }

  public MemorySource withCosts(long seekNanos, long nanosPerKilobyte) {
    this.seekNanos = seekNanos;
    this.nanosPerKilobyte = nanosPerKilobyte;
    return this;
  }

  public MemorySource failingFrom(long position) {
    failFrom = position;
    return this;
  }

  public long nanoTime() {
    return clock.get();
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public Access access() {
    return access;
  }

  @Override
  public long size() {
    return access == Access.FORWARD ? -1 : bytes.length;
  }

  @Override
  public synchronized int read(long position, ByteBuffer into) throws IOException {
    if (access == Access.FORWARD && position != next) {
      throw new AssertionError("a pipe at " + next + " was read at " + position);
    }
    if (access == Access.REMOTE && position + into.remaining() > bytes.length) {
      throw new AssertionError("a request went beyond the end");
    }
    if (position >= bytes.length) {
      return -1;
    }
    int count = (int) Math.min(into.remaining(), bytes.length - position);
    if (shortReads != null) {
      count = Math.min(count, shortReads.nextInt(1 << shortReads.nextInt(1, 16)));
    }
    if (position + count > failFrom) {
      throw new IOException("Input/output error");
    }
    clock.addAndGet((position == next ? 0 : seekNanos) + count * nanosPerKilobyte / 1024);
    into.put(bytes, (int) position, count);
    next = position + count;
    return count;
  }

  @Override
  public void close() {}
}
