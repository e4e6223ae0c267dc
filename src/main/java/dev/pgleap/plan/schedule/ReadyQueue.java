package dev.pgleap.plan.schedule;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Work in order of priority, some of which locks keep from starting. A blocked item waits with the
 * lock that blocks it, and a released lock lets its waiters back one at a time, so the cost of
 * taking an item does not grow with the number that are blocked. Not thread-safe.
 *
 * @param <T> the items, no two of which the order may call equal
 * @param <L> the locks
 */
public final class ReadyQueue<T, L> {
  private final Function<T, @Nullable L> blocker;
  private final Predicate<L> isHeld;
  private final NavigableSet<T> candidates;
  private final Map<L, NavigableSet<T>> waiters = new HashMap<>();

  /**
   * The lock that each returned waiter came from, whose next waiter follows when it is examined.
   */
  private final Map<T, L> returnedFrom;

  private int size;

  /** {@code blocker} names a held lock that is in an item's way, or null. */
  public ReadyQueue(Comparator<T> order, Function<T, @Nullable L> blocker, Predicate<L> isHeld) {
    this.blocker = blocker;
    this.isHeld = isHeld;
    candidates = new TreeSet<>(order);
    returnedFrom = new TreeMap<>(order);
  }

  /** Counts the blocked items too. */
  public int size() {
    return size;
  }

  public void add(T item) {
    candidates.add(item);
    size++;
  }

  /** Changes an item's priority, unless it has had to wait for a lock. */
  public void replace(T item, T replacement) {
    if (!returnedFrom.containsKey(item) && candidates.remove(item)) {
      candidates.add(replacement);
    }
  }

  /** The first item that nothing blocks, which stays in the queue; null if there is none. */
  public @Nullable T peek() {
    while (!candidates.isEmpty()) {
      T item = candidates.first();
      L origin = returnedFrom.remove(item);
      if (origin != null && !isHeld.test(origin)) {
        released(origin);
        continue;
      }
      L lock = blocker.apply(item);
      if (lock == null) {
        return item;
      }
      candidates.remove(item);
      waiters.computeIfAbsent(lock, key -> new TreeSet<>(candidates.comparator())).add(item);
    }
    return null;
  }

  /** Takes out what {@link #peek} has just returned. */
  public void remove(T item) {
    candidates.remove(item);
    size--;
  }

  /** Hears that nobody holds the lock any more. */
  public void released(L lock) {
    NavigableSet<T> waiting = waiters.get(lock);
    T first = waiting == null ? null : waiting.pollFirst();
    if (first != null) {
      candidates.add(first);
      returnedFrom.put(first, lock);
    }
  }
}
