package dev.pgleap.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrefetchTest {
  private final List<String> calls = new ArrayList<>();

  @Test
  void mergesAdjacentRangesUpToTheLimitAndStaysWithinItsReach() throws IOException {
    Ranges plan = new Ranges(0).add(0, 40).add(40, 130).add(500, 520).add(900, 1150);
    Prefetch prefetch =
        new Prefetch(
            recording("planned"),
            recording("unplanned"),
            (position, length) -> calls.add(position + "+" + length),
            plan,
            100,
            3);
    for (long position : new long[] {0, 40, 100, 300, 500}) {
      prefetch.read(position, ByteBuffer.allocate(1));
    }
    assertThat(String.join(", ", calls))
        .isEqualTo(
            "0+100, 100+30, 500+20, planned 0, planned 40, 900+100, planned 100, unplanned 300,"
                + " 1000+100, planned 500");
  }

  private RangeReader recording(String name) {
    return (position, into) -> {
      calls.add(name + " " + position);
      return 1;
    };
  }
}
