package dev.pgleap.format.plain.script;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EndMarkerSearchTest {
  private final EndMarkerSearch search = new EndMarkerSearch();

  @Test
  void findsWhatAPlainSearchFindsAtTheEdgesOfBlocksAndWindows() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      int from = random.nextInt(3);
      StringBuilder text = new StringBuilder("x".repeat(from + random.nextInt(3) * 4090));
      for (int left = random.nextInt(24); left > 0; left--) {
        text.append("\n\\.".charAt(random.nextInt(3)));
      }
      // The dot may be the first byte of the next window.
      int lineEnd = (text + ".").indexOf("\n\\.", from);
      ByteBuffer window = ByteBuffer.wrap(text.toString().getBytes(US_ASCII)).position(from);

      assertThat(search.nextCandidate(window)).isEqualTo(lineEnd < 0 ? text.length() : lineEnd + 1);
    }
  }
}
