package dev.pgleap.basebackup;

import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.BufferPool;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import dev.pgleap.io.IoSettings;
import dev.pgleap.io.Probe;
import dev.pgleap.io.Ranges;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how to read a file of a backup: by the settings, else by a saved probe or a few timed
 * reads.
 */
final class Reading {
  /** For the cursors of all jobs together. */
  private static final int BUFFER_BYTES = 64 << 20;

  private Reading() {}

  /**
   * A cursor at the file's start.
   *
   * @param wanted the ranges that will be read; null for all of the file
   */
  static Cursor cursor(Input input, @Nullable Ranges wanted, int jobs) throws IOException {
    IoSettings settings = input.context().settings();
    boolean direct =
        wanted == null
            && settings.directIo().isEmpty()
            && input.probe().map(Probe::directIo).orElse(false);
    if (wanted != null) {
      input.plan(wanted);
    }
    Cursor cursor = input.cursor(0);
    int asked =
        settings.combineLimit().orElse(Math.max(input.combineLimit(), BufferPool.RUN_BYTES));
    int readSize =
        Math.min(asked, Integer.highestOneBit(BUFFER_BYTES / jobs / Combiner.MOST_IN_PASS));
    cursor.use(direct ? input.directWithReadAhead(readSize) : input.defaultReader(), readSize);
    return cursor;
  }

  /** The ranges of these blocks, joined across the gaps that are cheaper to read than to skip. */
  static Ranges plan(Input input, BitSet blocks, Optional<SkipStrategy> chosen) throws IOException {
    SkipStrategy skip = chosen.isPresent() ? chosen.get() : suiting(input);
    Ranges plan = input.newPlan();
    int end = 0;
    for (int start; (start = blocks.nextSetBit(end)) >= 0; ) {
      boolean joined =
          end > 0 && skip.choose((long) (start - end) * Pages.BYTES) == SkipStrategy.Move.READ;
      long from = (long) (joined ? end : start) * Pages.BYTES;
      end = blocks.nextClearBit(start);
      plan.add(from, (long) end * Pages.BYTES);
    }
    return plan;
  }

  private static SkipStrategy suiting(Input input) throws IOException {
    if (input.probe().isPresent()) {
      return SkipStrategy.hybrid(input.probe().get().skipDistance());
    }
    return input.path().isPresent() && input.size() >= Input.WORTH_TUNING
        ? SkipStrategy.hybrid(input.timeReads(0, input.size()).crossover())
        : SkipStrategy.HYBRID;
  }
}
