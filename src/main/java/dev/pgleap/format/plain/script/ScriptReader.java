package dev.pgleap.format.plain.script;

import static dev.pgleap.sql.Lexer.startsWord;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Cursor;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts a script into items where psql would. It reads no further than the item that it gives. */
public final class ScriptReader {
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final Pattern ROUTINE =
      Pattern.compile("(?i)create\\s+(or\\s+replace\\s+)?(function|procedure)\\b");

  /** A quote that is never closed would take the rest of the file into the heap. */
  private static final long LONGEST = Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30);

  private final Cursor cursor;
  private final String name;
  private final EndMarkerSearch markerSearch = new EndMarkerSearch();
  private Encoding encoding = Encoding.UTF8;
  private boolean standardStrings = true;

  // Of the item that is being read.
  private StringBuilder text = new StringBuilder();
  private long start;
  private boolean simple;

  public ScriptReader(Cursor cursor, String name) {
    this.cursor = cursor;
    this.name = name;
  }

  /** Takes the settings that decide where a quote ends. */
  public void use(Encoding encoding, boolean standardStrings) {
    this.encoding = encoding;
    this.standardStrings = standardStrings;
  }

  /** The next item, or null at the end. An unfinished statement is damage. */
  public @Nullable ScriptItem next() throws IOException {
    while (true) {
      start = cursor.position();
      text.setLength(0);
      int first = peek();
      if (first < 0) {
        return null;
      } else if (first == ';' || Character.isWhitespace(first)) {
        cursor.read();
      } else if (first == '\\') {
        return new ScriptItem.Command(start, restOfLine().strip());
      } else if (startsWith("--")) {
        return new ScriptItem.Comment(start, restOfLine().substring(2).strip());
      } else if (startsWith("/*")) {
        take();
        takeBlockComment();
      } else if (startsWith(BYTE_ORDER_MARK)) {
        cursor.moveTo(start + BYTE_ORDER_MARK.length());
      } else {
        return statement();
      }
    }
  }

  /** Passes the rest of a COPY statement's line, and gives the rows that follow it. */
  public CopyRows rows() throws IOException {
    text.setLength(0);
    String rest = restOfLine().strip();
    if (!rest.isEmpty() && !rest.startsWith("--")) {
      throw damaged("more text follows a COPY statement on its line");
    }
    return new CopyRows(cursor, name, markerSearch);
  }

  private ScriptItem statement() throws IOException {
    simple = true;
    int parentheses = 0;
    int blocks = 0;
    for (int current = peek(); current != ';' || parentheses + blocks > 0; current = peek()) {
      if (current == '\\') {
        start = cursor.position();
        text.setLength(0);
        throw PsqlCommand.refusal(name, new ScriptItem.Command(start, restOfLine().strip()));
      } else if (startsWord(current)) {
        int wordStart = takeWord(true);
        blocks += parentheses == 0 ? blockChange(text.substring(wordStart), blocks) : 0;
        takePrefixedString(wordStart);
      } else {
        take();
        parentheses += current == '(' ? 1 : current == ')' && parentheses > 0 ? -1 : 0;
        takeWhatFollows(current);
      }
    }
    take();
    String sql = text.toString();
    if (text.capacity() > 1 << 20) {
      text = new StringBuilder();
    }
    boolean converted = peek() == '\r' || (sql.indexOf('\r') >= 0 && endsItsLineWithCrLf());
    return new ScriptItem.Statement(
        start, cursor.position(), converted ? sql.replace("\r\n", "\n") : sql, simple);
  }

  /**
   * A function's body may have CRLF of its own, so only the line end behind the statement tells.
   */
  private boolean endsItsLineWithCrLf() throws IOException {
    String ahead = new String(cursor.peek(256), Encoding.RAW);
    return ahead.startsWith("\r\n", ahead.indexOf('\n') - 1);
  }

  /** The body of a routine, as in BEGIN ATOMIC, has semicolons of its own. */
  private int blockChange(String word, int blocks) {
    if (word.equalsIgnoreCase("begin")) {
      return ROUTINE.matcher(text).lookingAt() ? 1 : 0;
    }
    return blocks == 0
        ? 0
        : word.equalsIgnoreCase("case") ? 1 : word.equalsIgnoreCase("end") ? -1 : 0;
  }

  private void takePrefixedString(int wordStart) throws IOException {
    if (peek() == '\'' && text.length() == wordStart + 1) {
      char prefix = Character.toLowerCase(text.charAt(wordStart));
      simple &= prefix != 'e' || !standardStrings;
      takeQuoted(take(), prefix == 'e' || !standardStrings);
    }
  }

  private void takeWhatFollows(int opener) throws IOException {
    if (Quoting.isQuote(opener)) {
      takeQuoted(opener, opener == '\'' && !standardStrings);
    } else if (opener == '-' && peek() == '-') {
      simple = false;
      restOfLine();
    } else if (opener == '/' && peek() == '*') {
      simple = false;
      takeBlockComment();
    } else if (opener == '$' && (peek() == '$' || startsWord(peek()))) {
      int tagStart = takeWord(false) - 1;
      if (peek() == '$') {
        simple = false;
        take();
        takeThrough(text.substring(tagStart));
      }
    }
  }

  /** Gives the word's start in the text. */
  private int takeWord(boolean withDollars) throws IOException {
    int wordStart = text.length();
    for (int c = peek(); startsWord(c) || (c >= '0' && c <= '9') || (c == '$' && withDollars); ) {
      takeCharacter();
      c = peek();
    }
    return wordStart;
  }

  private void takeQuoted(int quote, boolean backslashEscapes) throws IOException {
    while (true) {
      int current = takeCharacter();
      if (current == quote && peek() != quote) {
        return;
      } else if (current == quote || (current == '\\' && backslashEscapes)) {
        takeCharacter();
      }
    }
  }

  private void takeThrough(String delimiter) throws IOException {
    int earliest = text.length();
    int at;
    do {
      while (takeCharacter() != '$') {
        // Only a dollar can end the delimiter.
      }
      at = text.length() - delimiter.length();
    } while (at < earliest || text.indexOf(delimiter, at) < 0);
  }

  /** Starts behind the slash. */
  private void takeBlockComment() throws IOException {
    take();
    for (int open = 1; open > 0; ) {
      int current = takeCharacter();
      if ((current == '/' && peek() == '*') || (current == '*' && peek() == '/')) {
        open += take() == '*' ? 1 : -1;
      }
    }
  }

  /** Takes all up to the line feed and that too, and gives the item's text so far. */
  private String restOfLine() throws IOException {
    for (int current = 0; current != '\n' && peek() >= 0; ) {
      current = take();
      if (current == '\r' && peek() >= 0 && peek() != '\n' && peek() != '\r') {
        throw new PgleapException(
            "%s, byte %s: a line ends in a carriage return alone".formatted(name, start),
            "convert the line ends, as with tr '\\r' '\\n' < FILE > FIXED");
      }
    }
    return text.toString();
  }

  private int takeCharacter() throws IOException {
    int lead = take();
    if (encoding.step(lead) == 2 && peek() > ' ' && !Quoting.isQuote(peek())) {
      take();
    }
    return lead;
  }

  private int take() throws IOException {
    int current = cursor.read();
    if (current < 0) {
      throw damaged("the file ends inside a statement, so it is cut short or lacks a semicolon");
    } else if (current == 0) {
      throw damaged("the SQL holds a NUL byte");
    } else if (text.length() == LONGEST) {
      throw new PgleapException(
          "%s, byte %s: a statement is longer than %s bytes".formatted(name, start, LONGEST),
          "look there for a quote that is not closed, or give Java more heap with JAVA_OPTS=-Xmx8g");
    }
    text.append((char) current);
    return current;
  }

  private int peek() throws IOException {
    ByteBuffer window = cursor.window();
    return window.hasRemaining() ? window.get(window.position()) & 0xff : -1;
  }

  private boolean startsWith(String prefix) throws IOException {
    return peek() == prefix.charAt(0)
        && prefix.equals(new String(cursor.peek(prefix.length()), Encoding.RAW));
  }

  private CorruptArchiveException damaged(String problem) {
    return new CorruptArchiveException(name, start, problem);
  }
}
