package dev.pgleap.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pgleap.rows.InsertScanner;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LexerTest {
  private static String tokens(String sql, Encoding encoding, boolean standardStrings) {
    return Lexer.tokens(sql, encoding, standardStrings).stream()
        .map(token -> token.kind().name().charAt(0) + token.value())
        .collect(Collectors.joining(" "));
  }

  @Test
  void quotesAndCommentsHideWhatIsInThem() {
    assertEquals(
        "Wa$b S. QX\"; Sit's\\ S:: S'x D'$$; S$ N1 N2.5",
        tokens(
            "A$b.\"X\"\";\" -- 'no\n'it''s\\'::/* a /* b */ ' */E'\\'x' $t$'$$;$t$ $1 2.5",
            Encoding.UTF8,
            true));
  }

  @Test
  void aSecondByteIsNoBackslash() {
    assertEquals("S\u0095\\ Wa\u0095A", tokens("'\u0095\\' A\u0095A", new Encoding("SJIS"), false));
  }

  @Test
  void aStrayLeadByteHidesNoQuote() {
    Encoding sjis = new Encoding("SJIS");
    String insert = "INSERT INTO \"\u0095\" VALUES ('\u0095');\n";
    assertEquals("Winsert Winto Q\u0095 Wvalues S( S\u0095 S) S;", tokens(insert, sjis, true));
    for (String statement : List.of(insert, "INSERT INTO t VALUES ('\u0095');\n")) {
      ByteBuffer bytes = ByteBuffer.wrap(statement.getBytes(Encoding.RAW));
      assertEquals(statement.length(), new InsertScanner(sjis, true).scan(bytes));
    }
  }

  @Test
  void anyTextIsCutIntoRisingTokens() {
    Random random = new Random(1);
    String alphabet = "'\"$e-/*\\\n (a1.:\u0095";
    for (int round = 0; round < 20_000; round++) {
      StringBuilder sql = new StringBuilder();
      random.ints(round % 12, 0, alphabet.length()).forEach(at -> sql.append(alphabet.charAt(at)));
      int end = 0;
      for (Token token : Lexer.tokens(sql.toString(), new Encoding("SJIS"), round % 5 > 1)) {
        assertTrue(end <= token.start() && token.start() < token.end(), sql::toString);
        end = token.end();
      }
      assertTrue(end <= sql.length(), sql::toString);
    }
  }
}
