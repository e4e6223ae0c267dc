package dev.pgleap.restore.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.rows.CopyScanner;
import dev.pgleap.sql.Encoding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptOutputTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void takesBackAnyPartOfATerminator(int length) throws IOException {
    // The long row fills the buffer, so that the terminator is written across a drain.
    for (String row : new String[] {"1\n", "x".repeat(256 * 1024 + 1) + '\n'}) {
      byte[] text = (row + CopyScanner.TERMINATOR.substring(0, length)).getBytes(Encoding.RAW);
      for (ByteBuffer run :
          List.of(ByteBuffer.wrap(text), ByteBuffer.allocateDirect(text.length).put(text).flip())) {
        ByteArrayOutputStream script = new ByteArrayOutputStream();
        ScriptOutput out = new ScriptOutput(script);
        out.write(run);

        out.retractTerminator();
        out.flush();

        assertThat(script.toString(Encoding.RAW)).isEqualTo(row);
      }
    }
  }
}
