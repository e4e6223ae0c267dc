package dev.pgleap.db;

import dev.pgleap.sql.Encoding;
import java.util.Arrays;

/** Shows the line of a statement on which an error lies, with a caret beneath, as libpq does. */
final class ErrorCaret {
  private static final int MAX_COLUMNS = 60;
  private static final int COLUMNS_AFTER_CARET = 10;

  private final int[] characters;

  private ErrorCaret(String text) {
    characters = text.replace('\t', ' ').codePoints().toArray();
  }

  /**
   * Returns two lines, or none if the position is outside the statement.
   *
   * @param position in characters, from 1
   */
  static String under(String rawSql, int position, Encoding encoding) {
    int at = position - 1;
    if (at >= 0 && at <= rawSql.length() && encoding.name().equals("SQL_ASCII")) {
      // Here the server counts bytes, while we show them as UTF-8.
      at = (int) encoding.display(rawSql.substring(0, at)).codePoints().count();
    }
    ErrorCaret caret = new ErrorCaret(encoding.display(rawSql));
    return at < 0 || at > caret.characters.length ? "" : caret.draw(at);
  }

  private String draw(int at) {
    int line = 1;
    int lineStart = 0;
    for (int i = 0; i < at; i++) {
      if (isLineBreak(i)) {
        boolean secondOfPair = characters[i] == '\n' && i > 0 && characters[i - 1] == '\r';
        line += secondOfPair ? 0 : 1;
        lineStart = i + 1;
      }
    }
    int lineEnd = at;
    while (lineEnd < characters.length && !isLineBreak(lineEnd)) {
      lineEnd++;
    }

    // A long line loses its end first, and its start only to keep the caret in view.
    int room = Math.max(MAX_COLUMNS - columns(lineStart, at), COLUMNS_AFTER_CARET);
    int end = at;
    while (end < lineEnd && width(characters[end]) <= room) {
      room -= width(characters[end++]);
    }
    int start = lineStart;
    for (int excess = columns(start, end) - MAX_COLUMNS; excess > 0; start++) {
      excess -= width(characters[start]);
    }

    String prefix = "LINE " + line + ": " + (start > lineStart ? "..." : "");
    String shown = new String(characters, start, end - start) + (end < lineEnd ? "..." : "");
    return prefix + shown + "\n" + " ".repeat(prefix.length() + columns(start, at)) + "^\n";
  }

  private boolean isLineBreak(int at) {
    return characters[at] == '\n' || characters[at] == '\r';
  }

  private int columns(int from, int to) {
    return Arrays.stream(characters, from, to).map(ErrorCaret::width).sum();
  }

  /** East Asian scripts, full-width forms and emoji take two columns. */
  private static int width(int c) {
    boolean wide =
        (c >= 0x2e80 && c <= 0xa4cf)
            || (c >= 0xac00 && c <= 0xd7a3)
            || (c >= 0xff01 && c <= 0xff60)
            || (c >= 0x1f300 && c <= 0x3fffd);
    return wide ? 2 : 1;
  }
}
