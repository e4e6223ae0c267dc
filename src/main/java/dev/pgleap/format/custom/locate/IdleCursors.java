package dev.pgleap.format.custom.locate;

import dev.pgleap.io.Cursor;
import dev.pgleap.io.Input;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The cursors that were last in use. One that stopped at the end of a block already holds the start
 * of the next, so handing it on reads each byte once. Thread-safe.
 */
final class IdleCursors {
  private static final int KEPT = 4;

  private final Input input;
  private final ArrayDeque<Cursor> newestFirst = new ArrayDeque<>();

  IdleCursors(Input input) {
    this.input = input;
  }

  Cursor take(long position) throws IOException {
    return take(position, 0, 0);
  }

  /**
   * A cursor whose reads stop at {@code endInSequence} if it carries on from an earlier one, and at
   * {@code endAfterJump} if not; 0 sets no end.
   */
  Cursor take(long position, long endInSequence, long endAfterJump) throws IOException {
    Cursor cursor = removeHolder(position);
    if (cursor == null) {
      input.context().counters().sought();
      cursor = input.cursor(position);
      cursor.wantUpTo(endAfterJump);
    } else {
      cursor.use(input.defaultReader(), input.combineLimit());
      cursor.moveTo(position);
      cursor.wantUpTo(endInSequence);
    }
    return cursor;
  }

  synchronized void give(Cursor cursor) {
    newestFirst.addFirst(cursor);
    if (newestFirst.size() > KEPT) {
      newestFirst.removeLast().close();
    }
  }

  private synchronized @Nullable Cursor removeHolder(long position) {
    for (Iterator<Cursor> idle = newestFirst.iterator(); idle.hasNext(); ) {
      Cursor cursor = idle.next();
      if (cursor.holds(position)) {
        idle.remove();
        return cursor;
      }
    }
    return null;
  }
}
