package dev.pgleap.plan.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class ReadyQueueTest {
  private final Set<Integer> held = new HashSet<>();
  private int examined;

  @Test
  void itemsThatWaitForOneLockAreNotExaminedAgainAndAgain() {
    int items = 8000;
    ReadyQueue<Integer, Integer> queue = queue(items, item -> List.of(0));
    for (int item = 0; item < items; item++) {
      assertThat(queue.peek()).isEqualTo(item);
      queue.remove(item);
      held.add(0);
      assertThat(queue.peek()).as("what an idle job finds").isNull();
      held.remove(0);
      queue.released(0);
    }
    assertThat(examined).isLessThan(4 * items);
  }

  @Test
  void itAlwaysOffersTheFirstItemThatIsFree() {
    Random random = new Random(7);
    List<List<Integer>> needs = new ArrayList<>();
    TreeSet<Integer> left = new TreeSet<>();
    for (int item = 0; item < 600; item++) {
      needs.add(random.ints(random.nextInt(3), 0, 6).boxed().toList());
      left.add(item);
    }
    ReadyQueue<Integer, Integer> queue = queue(needs.size(), needs::get);
    while (!left.isEmpty()) {
      Integer expected =
          left.stream()
              .filter(item -> needs.get(item).stream().noneMatch(held::contains))
              .findFirst()
              .orElse(null);
      assertThat(queue.peek()).isEqualTo(expected);
      if (expected != null) {
        queue.remove(expected);
        left.remove(expected);
        held.addAll(needs.get(expected));
      }
      int lock = random.nextInt(6);
      if (held.remove(lock)) {
        queue.released(lock);
      }
    }
    assertThat(queue.size()).isZero();
  }

  private ReadyQueue<Integer, Integer> queue(int items, IntFunction<List<Integer>> needs) {
    ReadyQueue<Integer, Integer> queue =
        new ReadyQueue<>(
            Comparator.<Integer>naturalOrder(),
            item -> {
              examined++;
              return needs.apply(item).stream().filter(held::contains).findFirst().orElse(null);
            },
            held::contains);
    for (int item = 0; item < items; item++) {
      queue.add(item);
    }
    return queue;
  }
}
