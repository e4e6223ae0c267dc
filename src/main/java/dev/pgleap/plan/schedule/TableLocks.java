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

/** Keeps apart the steps that would block or deadlock on the server. Not thread-safe. */
public final class TableLocks {
  public enum Mode {
    /** Of the table that a key being validated points at. */
    READ,
    /** Loads and index builds. */
    SHARED,
    /** Adding a foreign key unchecked, and validating one. */
    KEY,
    EXCLUSIVE;

    boolean conflictsWith(Mode other) {
      return this == EXCLUSIVE
          || other == EXCLUSIVE
          || (this != READ && other != READ && (this == KEY || other == KEY));
    }
  }

  /** A lock on a table is also noted on each ancestor, as one that is held {@code below} it. */
  public record Lock(int table, Mode mode, boolean below) {}

  private final Catalog catalog;

  /** By table: how many steps hold each lock. */
  private final Map<Integer, Map<Lock, Integer>> held = new HashMap<>();

  public TableLocks(Catalog catalog) {
    this.catalog = catalog;
  }

  /** A held lock that keeps these from being taken, or null. */
  public @Nullable Lock blocker(List<Lock> wanted) {
    for (Lock lock : wanted) {
      for (Lock other : held.getOrDefault(lock.table(), Map.of()).keySet()) {
        if (lock.mode().conflictsWith(other.mode()) && !(lock.below() && other.below())) {
          return other;
        }
      }
    }
    return null;
  }

  public boolean isHeld(Lock lock) {
    return held.getOrDefault(lock.table(), Map.of()).containsKey(lock);
  }

  public void take(List<Lock> locks) {
    locks.forEach(lock -> holders(lock).merge(lock, 1, Integer::sum));
  }

  /** Tells {@code freed} of each lock that nobody else holds. */
  public void release(List<Lock> locks, Consumer<Lock> freed) {
    for (Lock lock : locks) {
      if (holders(lock).computeIfPresent(lock, (key, count) -> count == 1 ? null : count - 1)
          == null) {
        freed.accept(lock);
      }
    }
  }

  public List<Lock> neededBy(Step.OfEntry step, Stage stage) {
    List<Lock> locks = new ArrayList<>();
    for (TocEntry table : catalog.tablesUsedBy(step.entry())) {
      Mode mode =
          switch (stage) {
            case WHOLE ->
                step instanceof Step.Load || step.is(EntryKind.INDEX)
                    ? Mode.SHARED
                    : Mode.EXCLUSIVE;
            case ADD_KEY -> Mode.KEY;
            case VALIDATE_KEY ->
                catalog.outermost(step.entry()).dumpId() == table.dumpId() ? Mode.KEY : Mode.READ;
            case REMOVE_KEY -> Mode.EXCLUSIVE;
          };
      locks.add(new Lock(table.dumpId(), mode, false));
      for (TocEntry ancestor : catalog.hierarchy().ancestors(table)) {
        locks.add(new Lock(ancestor.dumpId(), mode, true));
      }
    }
    return locks;
  }

  private Map<Lock, Integer> holders(Lock lock) {
    return held.computeIfAbsent(lock.table(), table -> new HashMap<>(2));
  }
}
