package dev.pgleap.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.rows.CopyField;
import dev.pgleap.rows.CopyScanner;
import dev.pgleap.rows.InsertScanner;
import dev.pgleap.rows.RowScanner;
import dev.pgleap.sql.ColumnList;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Lexer;
import dev.pgleap.sql.Quoting;
import dev.pgleap.sql.Token;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/** SQL and COPY text. */
final class TextTargets {
  /** In the second, the later byte of a character can be a backslash. */
  private static final List<Encoding> ENCODINGS = List.of(Encoding.UTF8, new Encoding("SJIS"));

  private TextTargets() {}

  /** Each token reads the same on its own, and any text comes back from being quoted. */
  @FuzzTarget(
      fixtures = "sql/exotic.sql",
      examples = {
        "E'a\\'b' /* /* */ */ $x1$ $$ $x1$ \"a\"\"b\"::t[] -- c\n(1.5, $1)",
        "COPY \"\u65e5\" (a, \"b,\") '\u65e5'",
      })
  static void sql(byte[] input, Path folder) {
    String text = new String(input, ISO_8859_1);
    for (Encoding encoding : ENCODINGS) {
      for (boolean standardStrings : List.of(true, false)) {
        checkTokens(text, encoding, standardStrings);
        checkQuoting(text.replace("\0", ""), encoding, standardStrings);
        ColumnList.ofCopy(text, encoding);
      }
    }
  }

  private static void checkTokens(String text, Encoding encoding, boolean standardStrings) {
    int previousEnd = 0;
    for (Token token : Lexer.tokens(text, encoding, standardStrings)) {
      assertTrue(previousEnd <= token.start() && token.start() < token.end(), token::toString);
      String own = text.substring(token.start(), token.end());
      assertEquals(List.of(token.value()), values(own, encoding, standardStrings));
      previousEnd = token.end();
    }
  }

  private static void checkQuoting(String text, Encoding encoding, boolean standardStrings) {
    String name = Quoting.identifier(text);
    String literal = Quoting.literal(text, encoding, standardStrings);
    String insert = "INSERT INTO " + name + " VALUES (" + literal + ");\n";
    assertEquals(
        List.of("insert", "into", text, "values", "(", text, ")", ";"),
        values(insert, encoding, standardStrings));
    RowScanner scanner = new InsertScanner(encoding, standardStrings);
    scanInPieces(scanner, insert.repeat(2).getBytes(ISO_8859_1), 7);
    assertNull(scanner.problem());
    assertEquals(2, scanner.rows());
  }

  private static List<String> values(String sql, Encoding encoding, boolean standardStrings) {
    return Lexer.tokens(sql, encoding, standardStrings).stream().map(Token::value).toList();
  }

  /** Rows and values are what a plain reading gives, wherever the buffers end. */
  @FuzzTarget(
      fixtures = "archives/small-none.dir/[0-9]*.dat",
      examples = "\\N\ta\\tb\\\\\\101\\x4g\\x\n\tlonger than a word\\n\n\\.\n\n\n")
  static void copyText(byte[] input, Path folder) throws IOException {
    String text = new String(input, ISO_8859_1);
    int columns = text.split("\n", 2)[0].split("\t", -1).length;
    PlainCopyText expected = PlainCopyText.read(text, columns);
    for (int pieceSize : new int[] {1, 2 + input.length % 23, Math.max(1, input.length)}) {
      RowScanner scanner = new CopyScanner(columns);
      int soundEnd = scanInPieces(scanner, input, pieceSize);
      assertEquals(expected.rows().size(), scanner.rows());
      assertEquals(expected.sound(), scanner.problem() == null && scanner.complete());
      assertEquals(
          expected.rows().stream().mapToInt(row -> String.join("\t", row).length() + 1).sum(),
          soundEnd);
    }
    ByteBuffer buffer = ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN);
    int start = 0;
    for (String stored : text.split("[\t\n]", -1)) {
      checkField(new CopyField().view(buffer, start, start + stored.length()), stored);
      start += stored.length() + 1;
    }
  }

  private static void checkField(CopyField field, String stored) throws IOException {
    assertEquals(stored.equals("\\N"), field.isNull());
    byte[] target = new byte[stored.length() + Long.BYTES];
    int length = field.readNBytes(target, 0, target.length);
    assertEquals(PlainCopyText.unescape(stored), new String(target, 0, length, ISO_8859_1));
    boolean plain = stored.chars().noneMatch(c -> c == ',' || c == '"' || c == '\\');
    target = new byte[target.length];
    assertEquals(plain, field.copyIfFreeOf(',', '"', target, 0));
    if (plain) {
      assertEquals(stored, new String(target, 0, stored.length(), ISO_8859_1));
    }
  }

  /** Returns where the last sound row ends. */
  private static int scanInPieces(RowScanner scanner, byte[] text, int pieceSize) {
    int soundEnd = 0;
    for (int at = 0; at < text.length && scanner.problem() == null; at += pieceSize) {
      ByteBuffer piece = ByteBuffer.wrap(text, at, Math.min(pieceSize, text.length - at));
      soundEnd = Math.max(soundEnd, scanner.scan(piece));
    }
    return soundEnd;
  }
}
