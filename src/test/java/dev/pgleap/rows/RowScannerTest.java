package dev.pgleap.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

/** Scanners find the same rows however the text is cut into buffers. */
class RowScannerTest {
  @Property(seed = "1", tries = 300)
  void copyRowsEndAtTheirLineFeeds(
      @ForAll @Size(max = 9)
          List<
                  @Chars({'a', '\\', '.', '\u008a', '\u0089', '\u0080'}) @StringLength(max = 20)
                  String>
              values,
      @ForAll @IntRange(min = 1, max = 3) int columns,
      @ForAll @IntRange(min = 1, max = 40) int bufferSize) {
    StringBuilder rows = new StringBuilder();
    values.forEach(
        v -> rows.append(v.replace("\\", "\\\\")).append("\t".repeat(columns - 1)).append('\n'));
    assertFinds(new CopyScanner(columns), rows.toString(), values.size(), bufferSize);
  }

  @Property(seed = "2", tries = 300)
  void statementsEndOutsideQuotes(
      @ForAll @Size(max = 9)
          List<@Chars({'a', '\\', '\'', '"', ';', '\n'}) @StringLength(max = 12) String> values,
      @ForAll boolean standardStrings,
      @ForAll @IntRange(min = 1, max = 40) int bufferSize) {
    StringBuilder rows = new StringBuilder();
    for (String value : values) {
      rows.append("INSERT INTO ").append(Quoting.identifier(value)).append(" VALUES\n\t(");
      rows.append(Quoting.literal(value, Encoding.UTF8, standardStrings)).append(");\n");
    }
    RowScanner scanner = new InsertScanner(Encoding.UTF8, standardStrings);
    assertFinds(scanner, rows.toString(), values.size(), bufferSize);
  }

  @Test
  void theSecondByteOfACharacterIsNoBackslash() {
    String row = "INSERT INTO t VALUES ('\u0083\\');\n";
    assertFinds(new InsertScanner(new Encoding("SJIS"), false), row + row, 2, 1);
  }

  @Test
  void aFieldUndoesEveryEscapeThatTheServerReads() {
    byte[] stored = "a\\b\\f\\n\\r\\t\\v\\\\\\101\\x42\\xz\\N".getBytes(Encoding.RAW);
    CopyField field =
        new CopyField()
            .view(ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN), 0, stored.length);
    byte[] value = new byte[stored.length];
    assertThat(new String(value, 0, field.read(value, 0, value.length), Encoding.RAW))
        .isEqualTo("a\b\f\n\r\t\u000b\\ABxzN");
  }

  private static void assertFinds(RowScanner scanner, String rows, int count, int bufferSize) {
    byte[] text = (rows + scanner.ending()).getBytes(Encoding.RAW);
    ByteOrder order = bufferSize % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    int lastEnd = 0;
    for (int at = 0; at < text.length; at += bufferSize) {
      ByteBuffer buffer = ByteBuffer.wrap(text, at, Math.min(bufferSize, text.length - at));
      lastEnd = Math.max(lastEnd, scanner.scan(buffer.order(order)));
    }
    assertThat(scanner.problem()).isNull();
    assertThat(scanner.complete()).isTrue();
    assertThat(scanner.rows()).isEqualTo(count);
    assertThat(lastEnd).isEqualTo(rows.length());
  }
}
