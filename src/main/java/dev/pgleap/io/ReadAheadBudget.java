package dev.pgleap.io;

import java.util.HashMap;
import java.util.Map;

/**
 * The memory that all read-ahead of one archive may hold together, however many of its files are
 * open. Only the piece that a reader is waiting for may exceed it. Thread-safe.
 */
public final class ReadAheadBudget {
  public static final long BYTES = 64 << 20;

  private final Map<Object, Long> heldByUser = new HashMap<>();

  /** Notes all that a user holds now, and gives it a share until it leaves. */
  public synchronized void hold(Object user, long bytes) {
    heldByUser.put(user, bytes);
  }

  public synchronized void leave(Object user) {
    heldByUser.remove(user);
  }

  /** The most that a user may hold: an equal share, if the others have left that much. */
  synchronized long limitFor(Object user) {
    long left = BYTES + heldByUser.getOrDefault(user, 0L);
    for (long held : heldByUser.values()) {
      left -= held;
    }
    return Math.min(left, BYTES / Math.max(1, heldByUser.size()));
  }
}
