package dev.pgleap.rows;

import dev.pgleap.sql.Encoding;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Scans the data of {@code pg_dump --inserts}, where each statement ends a line. */
public final class InsertScanner implements RowScanner {
  private static final String OPENING = "INSERT INTO ";

  private final QuoteTracker quotes;
  private long statements;
  private @Nullable String problem;

  /** How much of {@link #OPENING} the current statement has shown; 0 between statements. */
  private int opened;

  private int previous;

  public InsertScanner(Encoding encoding, boolean standardStrings) {
    quotes = new QuoteTracker(encoding, standardStrings);
  }

  @Override
  public int scan(ByteBuffer text) {
    int soundEnd = -1;
    for (int at = text.position(); at < text.limit() && problem == null; at++) {
      int current = text.get(at) & 0xff;
      if (endsStatement(current)) {
        statements++;
        opened = 0;
        soundEnd = at + 1;
      }
      previous = current;
    }
    return soundEnd;
  }

  private boolean endsStatement(int current) {
    if (current == 0) {
      problem = "statement " + (statements + 1) + " holds a NUL byte";
    } else if (opened < OPENING.length()) {
      if (current == OPENING.charAt(opened)) {
        opened++;
      } else if (opened > 0 || current != '\n') {
        problem = "statement " + (statements + 1) + " is not an INSERT";
      }
    } else {
      return quotes.takeUnquoted(current) && current == '\n' && previous == ';';
    }
    return false;
  }

  @Override
  public long rows() {
    return statements;
  }

  @Override
  public @Nullable String problem() {
    return problem;
  }

  @Override
  public boolean complete() {
    return opened == 0;
  }

  @Override
  public String ending() {
    return "\n\n";
  }
}
