package dev.pgleap.plan.schedule;

import dev.pgleap.catalog.Catalog;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps apart the steps that would block or deadlock on the server. Loads and index builds share a
 * table; anything else has it, and every table below it, to itself. Not thread-safe.
 */
public final class TableLocks {
  /** A lock on a table also puts its {@code _BELOW} twin on each ancestor. */
  public enum Mode {
    SHARED,
    EXCLUSIVE,
    SHARED_BELOW,
    EXCLUSIVE_BELOW;

    boolean conflictsWith(Mode other) {
      return this == EXCLUSIVE
          || other == EXCLUSIVE
          || (this == SHARED && other == EXCLUSIVE_BELOW)
          || (this == EXCLUSIVE_BELOW && other == SHARED);
    }
  }

  public record Lock(int table, Mode mode) {}

  private final Catalog catalog;
  private final Map<Lock, Integer> held = new HashMap<>();

  public TableLocks(Catalog catalog) {
    this.catalog = catalog;
  }

  /** A held lock that keeps the step from starting, or null. */
  public @Nullable Lock blocker(Step.OfEntry step) {
    for (Lock lock : locksOf(step)) {
      for (Mode mode : Mode.values()) {
        Lock other = new Lock(lock.table(), mode);
        if (lock.mode().conflictsWith(mode) && isHeld(other)) {
          return other;
        }
      }
    }
    return null;
  }

  public boolean isHeld(Lock lock) {
    return held.containsKey(lock);
  }

  public void take(Step.OfEntry step) {
    locksOf(step).forEach(lock -> held.merge(lock, 1, Integer::sum));
  }

  /** Tells {@code freed} of each lock that the step was the last to hold. */
  public void release(Step.OfEntry step, Consumer<Lock> freed) {
    for (Lock lock : locksOf(step)) {
      if (held.computeIfPresent(lock, (key, count) -> count == 1 ? null : count - 1) == null) {
        freed.accept(lock);
      }
    }
  }

  private List<Lock> locksOf(Step.OfEntry step) {
    boolean shared = step instanceof Step.Load || step.entry().kind() == EntryKind.INDEX;
    List<Lock> locks = new ArrayList<>();
    for (TocEntry table : catalog.tablesUsedBy(step.entry())) {
      locks.add(new Lock(table.dumpId(), shared ? Mode.SHARED : Mode.EXCLUSIVE));
      for (TocEntry ancestor : catalog.hierarchy().ancestors(table)) {
        locks.add(new Lock(ancestor.dumpId(), shared ? Mode.SHARED_BELOW : Mode.EXCLUSIVE_BELOW));
      }
    }
    return locks;
  }
}
