package dev.pgleap.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeasureTest {
  @Test
  void aTableRecordedBeyondTheEndOfTheFileIsNotEmpty(@TempDir Path folder) throws IOException {
    String whole =
        Files.readString(Fixtures.archive("small-none-file.dump"), StandardCharsets.ISO_8859_1);
    String upToFirstTablesEnd = whole.substring(0, whole.indexOf("\\.\n\n\n"));
    Path cut =
        Files.writeString(folder.resolve("cut"), upToFirstTablesEnd, StandardCharsets.ISO_8859_1);
    Result result = Pgleap.run("inspect", cut).exited(1);
    assertThat(result.out()).contains("damaged  public.orders");
    assertThat(result.err()).contains("truncated");
  }
}
