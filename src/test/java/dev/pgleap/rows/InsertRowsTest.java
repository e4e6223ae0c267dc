package dev.pgleap.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.Container;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.RunsStream;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class InsertRowsTest {
  @Test
  void constantsBecomeFields() throws IOException {
    InsertRows rows =
        rows(
            """
            INSERT INTO s."values" (a, "B", g, c) OVERRIDING SYSTEM VALUE VALUES
            \t(-1.5e+30, 'it''s\t\\;\n', DEFAULT, true),
            \t((-1), NULL, DEFAULT, B'01') ON CONFLICT DO NOTHING;
            """);
    assertThat(rows.columns()).containsExactly("a", "B", "c");
    assertThat(text(rows)).isEqualTo("-1.5e+30\tit's\\t\\\\;\\n\tt\n-1\t\\N\t01\n\\.\n\n\n");
  }

  @Test
  void aRowWithoutColumnsIsAnEmptyLine() throws IOException {
    assertThat(text(rows("INSERT INTO t DEFAULT VALUES;\n"))).isEqualTo("\n\\.\n\n\n");
  }

  @Test
  void theRowsBeforeDamageComeFirst() throws IOException {
    InsertRows rows = rows("INSERT INTO t VALUES (1);\nINSERT INTO t VALUES ('cut");
    assertThat(Encoding.RAW.decode(rows.next()).toString()).isEqualTo("1\n");
    assertThatThrownBy(rows::next).isInstanceOf(CorruptArchiveException.class);
  }

  @Test
  void whatOnlyAServerCanWorkOutIsRefused() {
    assertThatThrownBy(() -> text(rows("INSERT INTO t VALUES (now());\n")))
        .hasMessageContaining("not a constant");
    assertThatThrownBy(() -> text(rows("INSERT INTO t VALUES (1, DEFAULT), (DEFAULT, 2);\n")))
        .hasMessageContaining("other columns");
  }

  private static String text(InsertRows rows) throws IOException {
    return new String(new RunsStream(rows).readAllBytes(), Encoding.RAW);
  }

  private static InsertRows rows(String sql) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(sql.getBytes(Encoding.RAW));
    EntryData data =
        new EntryData() {
          @Override
          public ByteBuffer next() {
            return bytes.hasRemaining() ? bytes : null;
          }

          @Override
          public CorruptArchiveException damaged(String problem) {
            return new CorruptArchiveException("test", 0, problem);
          }

          @Override
          public void close() {}
        };
    try (Container any =
        new Opener(ReadOptions.defaults()).open(Path.of("fixtures/archives/small-lz4.dir"))) {
      return new InsertRows(data, any.toc());
    }
  }
}
