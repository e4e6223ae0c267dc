package dev.pgleap.format.custom.locate;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/**
 * Walks one segment from a guessed chunk header. Nothing rests on the guess being right: see {@link
 * WalkedSegment}. On anything unexpected it stops, and leaves the judgement to the {@link Walker}.
 */
final class SegmentWalker implements Callable<Optional<WalkedSegment>> {
  /** No codec writes longer chunks; a longer row only costs its segment the head start. */
  private static final int LONGEST_GUESSED_CHUNK = 1 << 20;

  private static final int LINKS_CHECKED = 3;

  /** How far it goes before it notes its progress and asks whether it is still needed. */
  private static final long STEP = 4 << 20;

  private final Input input;
  private final Framing framing;
  private final WalkSettings settings;
  private final long from;
  private final long to;
  private final BooleanSupplier cancelled;

  private final List<Long> entered = new ArrayList<>();
  private WalkedSegment.Contents assumed = WalkedSegment.Contents.ANY;
  private int block = Framing.NO_BLOCK;

  SegmentWalker(
      Input input,
      Framing framing,
      WalkSettings settings,
      long from,
      long to,
      BooleanSupplier cancelled) {
    this.input = input;
    this.framing = framing;
    this.settings = settings;
    this.from = from;
    this.to = to;
    this.cancelled = cancelled;
  }

  @Override
  public Optional<WalkedSegment> call() throws IOException {
    try (Cursor cursor = open()) {
      if (!moveToGuess(cursor)) {
        return Optional.empty();
      }
      long start = cursor.position();
      long end = start;
      ChunkSkipper skipper = new ChunkSkipper(framing, cursor, settings.skip());
      try {
        while (end < to && !cancelled.getAsBoolean() && advance(skipper, cursor)) {
          end = cursor.position();
        }
      } catch (CorruptArchiveException wrongGuessOrDamage) {
        // The segment is good up to its last pause.
      }
      int first = block - entered.size() + 1;
      return Optional.of(new WalkedSegment(start, end, skipper.chunks(), assumed, first, entered));
    }
  }

  private Cursor open() {
    Cursor cursor = input.cursor(from);
    cursor.use(
        settings.direct() ? input.direct(settings.reading()) : input.defaultReader(),
        settings.readSize());
    // The last header lies a little past the segment, which need not cost a whole read more.
    cursor.wantUpTo(to + Math.min(settings.readSize(), 8 << 10));
    return cursor;
  }

  /** Goes on to a later chunk header; false if that is not to be had. */
  private boolean advance(ChunkSkipper skipper, Cursor cursor) throws IOException {
    long stop = Math.min(to, cursor.position() + STEP);
    if (assumed == WalkedSegment.Contents.ANY) {
      if (!skipper.crossStream(block, stop)) {
        return true;
      }
      boolean rows = framing.blockAt(cursor) != Framing.NO_BLOCK;
      assumed = rows ? WalkedSegment.Contents.ROWS : WalkedSegment.Contents.LARGE_OBJECTS;
      return (!rows && framing.readInt(cursor, block) != 0) || enterNext(skipper, cursor);
    }
    boolean largeObjects =
        entered.isEmpty()
            ? assumed == WalkedSegment.Contents.LARGE_OBJECTS
            : framing.largeObjects(block);
    return !skipper.crossBlock(block, largeObjects, stop) || enterNext(skipper, cursor);
  }

  private boolean enterNext(ChunkSkipper skipper, Cursor cursor) throws IOException {
    long start = cursor.position();
    int next = framing.blockAt(cursor);
    boolean inOrder = next != Framing.NO_BLOCK && (entered.isEmpty() || next == block + 1);
    if (!inOrder || !skipper.enter(next)) {
      return false;
    }
    block = next;
    entered.add(start);
    return true;
  }

  /** Finds the first place that reads as a chunk header and leads on to more. */
  private boolean moveToGuess(Cursor cursor) throws IOException {
    long limit = Math.min(to, from + 2L * LONGEST_GUESSED_CHUNK);
    try (Cursor side = open()) {
      while (cursor.position() < limit && cursor.window().hasRemaining()) {
        ByteBuffer window = cursor.window();
        int at = nextCandidate(window);
        if (at < window.limit() && leadsOn(window.position(at), cursor.position() - at, side)) {
          return true;
        }
        window.position(Math.min(at + 1, window.limit()));
      }
      return false;
    }
  }

  private static int nextCandidate(ByteBuffer window) {
    int at = window.position();
    while (at <= window.limit() - Framing.INT_BYTES) {
      if (at <= window.limit() - Long.BYTES && !holdsNul(window.getLong(at))) {
        at += Long.BYTES; // A header starts with a NUL, and long chunks of text have none.
      } else if (lengthAt(window, at) > 0) {
        return at;
      } else {
        at++;
      }
    }
    return window.limit();
  }

  private static boolean holdsNul(long eightBytes) {
    return ((eightBytes - 0x0101010101010101L) & ~eightBytes & 0x8080808080808080L) != 0;
  }

  private boolean leadsOn(ByteBuffer window, long windowStart, Cursor side) throws IOException {
    long header = windowStart + window.position();
    for (int link = 0; link <= LINKS_CHECKED; link++) {
      int length;
      if (header + Framing.INT_BYTES <= windowStart + window.limit()) {
        length = lengthAt(window, (int) (header - windowStart));
      } else if (header + Framing.INT_BYTES <= input.size()) {
        side.moveTo(header, SkipStrategy.Move.SEEK);
        length = lengthAt(Framing.littleEndian(side.peek(Framing.INT_BYTES)), 0);
      } else {
        return false;
      }
      if (length <= 0) {
        return length == 0;
      }
      header += Framing.INT_BYTES + length;
    }
    return true;
  }

  /** The chunk length at an index, or -1 if it is not a likely one. */
  private static int lengthAt(ByteBuffer bytes, int index) {
    int length = bytes.get(index) == 0 ? bytes.getInt(index + 1) : -1;
    return length >= 0 && length <= LONGEST_GUESSED_CHUNK ? length : -1;
  }
}
