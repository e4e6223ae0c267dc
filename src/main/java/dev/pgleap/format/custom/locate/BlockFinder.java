package dev.pgleap.format.custom.locate;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.Locator;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.io.Input;
import dev.pgleap.io.SideFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among the locators, and lets one thread at a time run them for all. Everything but {@link
 * #offsets} and the volatile fields is guarded by the turn to search.
 */
final class BlockFinder {
  /** A walk over less than this takes no time, and is exact. */
  private static final long WORTH_A_TAIL_SEARCH = 1 << 20;

  private final Input input;
  private final Framing framing;
  private final IdleCursors cursors;
  private final LocatorMessages messages;
  private final BlockOffsets offsets;
  private final Walker walker;
  private final Optional<Path> namedIndex;
  private final BitSet expected = new BitSet();
  private final Map<Integer, CorruptArchiveException> impassable = new HashMap<>();
  private volatile Locator locator;
  private volatile ReadPurpose purpose = ReadPurpose.EXACT;
  private boolean useIndex = true;
  private volatile @Nullable TailSearch tail;
  private volatile boolean prepared;
  private volatile @Nullable BlockRecovery recovery;

  BlockFinder(Input input, Framing framing, IdleCursors cursors, ReadOptions options) {
    this.input = input;
    this.framing = framing;
    this.cursors = cursors;
    locator = options.locator();
    namedIndex = options.offsetIndex();
    messages = new LocatorMessages(input, options.messages());
    offsets = new BlockOffsets(framing);
    walker = new Walker(input, framing, offsets, cursors, options, messages);
  }

  BlockOffsets offsets() {
    return offsets;
  }

  /** Present once salvage has been asked for. */
  Optional<BlockRecovery> recovery() {
    return Optional.ofNullable(recovery);
  }

  /** Whether all that has been found so far was found by means that the purpose allows. */
  boolean suits(ReadPurpose next) {
    boolean inexact =
        (tail != null && next != ReadPurpose.OUTPUT) || (hasLeapt() && !next.allowsLeap());
    return (recovery == null || next == ReadPurpose.SALVAGE)
        && !(inexact && locator == Locator.AUTO);
  }

  /** Rules out an index, {@code tail} and {@code leap}. Call it before anything else. */
  void useOnlyExactLocators() {
    useIndex = false;
    locator = locator == Locator.TAIL || locator == Locator.LEAP ? Locator.AUTO : locator;
  }

  void expect(BitSet blocks, ReadPurpose wantedFor) throws IOException {
    offsets.inTurn(
        () -> {
          expected.or(blocks);
          purpose = wantedFor;
          if (!blocks.isEmpty()) {
            prepare();
          }
          if (purpose == ReadPurpose.SALVAGE && recovery == null && !blocks.isEmpty()) {
            recovery = new BlockRecovery(input, framing, offsets, cursors, walker);
          }
        });
  }

  /** The start of a block, or the end of the last; it is still to be checked against the header. */
  long find(int goal) throws IOException {
    if (recovery != null && goal < framing.count()) {
      recovery.checkFound(goal);
    }
    if (!prepared) {
      offsets.inTurn(this::prepare);
    }
    long start;
    while ((start = offsets.awaitStartOrTurn(goal)) == BlockOffsets.UNKNOWN) {
      try {
        search(goal);
      } finally {
        offsets.endTurn();
      }
    }
    messages.usingWalkByDefault();
    return start;
  }

  boolean mayLeap() {
    boolean chosen = locator == Locator.LEAP || (locator == Locator.AUTO && purpose.allowsLeap());
    return chosen && recovery == null && LeapSearch.appliesTo(framing);
  }

  boolean hasLeapt() {
    return walker.hasLeapt();
  }

  LocatorMessages messages() {
    return messages;
  }

  /** Whether a search would have to follow the blocks from the first. */
  boolean walks() {
    return locator == Locator.AUTO || locator == Locator.WALK;
  }

  /** Gives up the shortcut that misplaced a block. */
  void distrustHints(int block) {
    if (offsets.dropHints()) {
      messages.misled(framing.describe(Math.min(block, framing.count() - 1)));
    }
  }

  void close() {
    offsets.close();
    walker.stopParallelWalk();
  }

  /** Takes what can be had without a search, and gives up a named locator that does not apply. */
  private void prepare() throws IOException {
    if (prepared) {
      return;
    }
    if (offsets.recorded()) {
      messages.using("offsets");
    } else if (locator == Locator.AUTO) {
      if (!(namedIndex.isPresent() && loadIndex(SideFile.of(namedIndex.get())))
          && !loadSecondToc()
          && namedIndex.isEmpty()) {
        loadIndexBeside();
      }
    } else {
      Optional<String> obstacle = obstacle();
      if (obstacle.isPresent()) {
        giveUpNamedLocator(obstacle.get());
      } else {
        messages.using(locator);
      }
    }
    prepared = true;
  }

  private Optional<String> obstacle() throws IOException {
    if (locator != Locator.WALK && !framing.standard()) {
      return Optional.of("the archive's framing is of an unusual kind");
    }
    return switch (locator) {
      case TRAILER ->
          loadSecondToc()
              ? Optional.empty()
              : Optional.of("the file does not end in a second table of contents");
      case TAIL -> TailSearch.obstacle(framing);
      case LEAP ->
          LeapSearch.appliesTo(framing)
              ? Optional.empty()
              : Optional.of("the archive is not compressed with gzip");
      default -> Optional.empty();
    };
  }

  private void giveUpNamedLocator(String reason) {
    messages.doesNotApply(locator, reason);
    locator = Locator.WALK;
  }

  private boolean loadSecondToc() throws IOException {
    Optional<long[]> starts = SecondToc.find(input, framing);
    if (starts.isPresent()) {
      offsets.hint(starts.get());
      messages.using(Locator.TRAILER);
    }
    return starts.isPresent();
  }

  private void loadIndexBeside() throws IOException {
    SideFile index = useIndex ? input.beside(DataArea.INDEX_SUFFIX) : null;
    if (index != null) {
      loadIndex(index);
    }
  }

  private boolean loadIndex(SideFile file) throws IOException {
    if (!useIndex) {
      return false;
    }
    try {
      offsets.hint(OffsetIndex.read(file, input, framing));
      messages.using("index");
      return true;
    } catch (OffsetIndex.Unusable e) {
      messages.indexIgnored(file.name(), String.valueOf(e.getMessage()));
      return false;
    }
  }

  private void search(int goal) throws IOException {
    int from = offsets.lastKnownUpTo(goal);
    if (from == goal) {
      return;
    }
    long start = from < 0 ? framing.toc().layout().end() : offsets.start(from);
    from = Math.max(from, 0);
    CorruptArchiveException damage = impassable.get(from);
    if (damage != null) {
      throw framing.unreachable(goal, damage);
    }
    if (start == BlockOffsets.UNKNOWN || searchTail(from, start, goal)) {
      return;
    }
    walk(from, start, goal);
  }

  private boolean searchTail(int from, long start, int goal) throws IOException {
    boolean byChoice =
        locator == Locator.AUTO
            && purpose == ReadPurpose.OUTPUT
            && !offsets.recorded()
            && expected.get(goal)
            && !expected.get(from)
            && input.size() - start >= WORTH_A_TAIL_SEARCH
            && framing.standard()
            && TailSearch.obstacle(framing).isEmpty();
    if (!(byChoice || locator == Locator.TAIL) || goal == framing.count() || recovery != null) {
      return false;
    }
    if (tail == null) {
      tail = new TailSearch(input, framing);
    }
    boolean found =
        byChoice ? tail.searchIfCheaper(goal, from, start, expected) : tail.search(goal, start);
    if (found) {
      offsets.hint(tail.starts());
      messages.using(Locator.TAIL);
    } else if (!byChoice) {
      giveUpNamedLocator("the file does not end with the blocks that its table of contents lists");
    }
    return found;
  }

  private void walk(int from, long start, int goal) throws IOException {
    boolean keep = !expected.get(from, goal).isEmpty();
    long began = input.context().nanoTime();
    try {
      walker.walk(from, start, goal, keep, mayLeap());
    } catch (CorruptArchiveException damage) {
      impassable.put(walker.block(), damage);
      throw framing.unreachable(goal, damage);
    }
    if (!keep && expected.get(goal)) {
      messages.walkedPast(
          framing, purpose, offsets.start(goal), input.context().nanoTime() - began);
    }
  }
}
