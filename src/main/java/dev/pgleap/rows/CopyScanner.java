package dev.pgleap.rows;

import dev.pgleap.sql.Words;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Scans COPY text as the server writes it: tabs and line feeds inside values are escaped, and are
 * part of no multibyte character, so each one is a border. The closing {@code \.} is not a row.
 */
public final class CopyScanner implements RowScanner {
  /** What pg_dump writes after the last row: the end marker's line, then two blank ones. */
  public static final String TERMINATOR = "\\.\n\n\n";

  private static final int END_MARKER = '\\' << 8 | '.';

  private final int columns;
  private long rows;
  private @Nullable String problem;
  private boolean ended;

  /** The part of the current row that earlier buffers held: its tabs, size and last two bytes. */
  private long carriedTabs;

  private long carriedLength;
  private int carriedTail;

  public CopyScanner(int columns) {
    // The rows of a table without columns are empty lines, which look like one empty value.
    this.columns = Math.max(1, columns);
  }

  /** The index behind the last row that ends in a range of COPY text; {@code from} if none does. */
  public static int afterLastRow(ByteBuffer text, int from, int to) {
    int end = to;
    while (end > from && text.get(end - 1) != '\n') {
      end--;
    }
    return end;
  }

  @Override
  public int scan(ByteBuffer run) {
    ByteBuffer text = run.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    int soundEnd = -1;
    int start = text.position();
    while (start < text.limit() && problem == null) {
      int border = nextBorder(text, start);
      if (border == text.limit()) {
        carriedLength += border - start;
        carriedTail = tail(text, start, border);
      } else if (endRow(text, start, border)) {
        soundEnd = border + 1;
      }
      start = border + 1;
    }
    return soundEnd;
  }

  /** Finds the next line feed or NUL, or else the limit, and counts the tabs before it. */
  private int nextBorder(ByteBuffer text, int start) {
    int limit = text.limit();
    int lastWord = limit - Long.BYTES;
    int tabs = 0;
    int at = start;
    for (; at <= lastWord; at += Long.BYTES) {
      long word = text.getLong(at);
      if (Words.firstOf(word, '\n', '\0') != 0) {
        break;
      }
      tabs += Long.bitCount(Words.matches(word, '\t'));
    }
    long word = Words.at(text, at);
    long borders = Words.firstOf(word, '\n', '\0');
    long before = Long.lowestOneBit(borders) - 1;
    carriedTabs += tabs + Long.bitCount(Words.matches(word, '\t') & before);
    return Math.min(limit, at + Words.first(borders));
  }

  /** Judges the line that ends at {@code border}, and tells whether it is a sound row. */
  private boolean endRow(ByteBuffer text, int start, int border) {
    long length = carriedLength + border - start;
    long found = carriedTabs + 1;
    carriedLength = 0;
    carriedTabs = 0;
    if (text.get(border) == 0) {
      problem = "row " + (rows + 1) + " holds a NUL byte";
    } else if (ended) {
      problem = length == 0 ? null : "text follows COPY's end marker, after row " + rows;
    } else if (length == 2 && tail(text, start, border) == END_MARKER) {
      ended = true;
    } else if (found != columns) {
      problem = "row " + (rows + 1) + " has " + found + " columns instead of " + columns;
    } else {
      rows++;
      return true;
    }
    return false;
  }

  private int tail(ByteBuffer text, int start, int end) {
    int tail = carriedTail;
    for (int at = Math.max(start, end - 2); at < end; at++) {
      tail = (tail & 0xff) << 8 | (text.get(at) & 0xff);
    }
    return tail;
  }

  @Override
  public long rows() {
    return rows;
  }

  @Override
  public @Nullable String problem() {
    return problem;
  }

  @Override
  public boolean complete() {
    return ended && carriedLength == 0;
  }

  @Override
  public String ending() {
    return TERMINATOR;
  }
}
