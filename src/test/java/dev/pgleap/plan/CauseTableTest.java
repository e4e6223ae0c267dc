package dev.pgleap.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.plan.target.Cause;
import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Codes are published, so the manual's table pins them. */
class CauseTableTest {
  @Test
  void theManualListsEachCodeOnce() throws IOException {
    List<String> documented =
        Files.readAllLines(Fixtures.ROOT.resolve("docs/report.md")).stream()
            .dropWhile(line -> !line.equals("## Codes"))
            .filter(line -> line.startsWith("| `"))
            .map(line -> line.split("`", -1)[1])
            .toList();
    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(Stream.of(Cause.values()).map(Cause::code).toList());
  }
}
