package dev.pgleap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.Cancellation;
import dev.pgleap.api.Entry;
import dev.pgleap.api.ExtractOptions;
import dev.pgleap.api.Progress;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.RowReader;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The progress and the cancellation that {@link ReadOptions} gives to every long operation. */
class ObservedWorkTest {
  private static final Path PIPED = Fixtures.archive("small-gzip-piped.dump");

  @TempDir Path folder;
  private final List<Progress> reports = new CopyOnWriteArrayList<>();
  private final Cancellation cancellation = new Cancellation();
  private final ReadOptions reading =
      ReadOptions.builder().progress(reports::add).cancellation(cancellation).build();

  @ParameterizedTest
  @ValueSource(strings = {"verify", "extract", "rows", "repack", "index", "script"})
  void theLastReportIsOfFinishedWork(String operation) throws IOException {
    try (Archive archive = Archive.open(PIPED, reading)) {
      run(operation, archive);
    }
    Progress last = reports.get(reports.size() - 1);
    assertThat(last.entriesDone()).isPositive().isEqualTo(last.entriesTotal());
    assertThat(last.bytesDone()).isPositive().isEqualTo(last.bytesTotal().orElse(last.bytesDone()));
    assertThat(last.jobs()).containsOnly("");
  }

  @Test
  void entriesThatAreCheckedAgainAfterDamageCountOnce() throws IOException {
    byte[] bytes = Files.readAllBytes(PIPED);
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 1000));
    try (Archive archive = Archive.open(cut, reading)) {
      assertThat(archive.verify().intact()).isFalse();
      assertThat(reports.get(reports.size() - 1).entriesDone())
          .isEqualTo(archive.entries().stream().filter(Entry::hasData).count());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"verify", "extract", "rows", "repack", "index", "script"})
  void cancelledWorkFailsAndLeavesNoFile(String operation) throws IOException {
    try (Archive archive = Archive.open(PIPED, reading)) {
      cancellation.cancel();
      assertThatThrownBy(() -> run(operation, archive)).hasMessage("terminated by user");
    }
    assertThat(folder).isEmptyDirectory();
    assertThat(reports).allMatch(report -> report.entriesDone() < report.entriesTotal());
  }

  @ParameterizedTest
  @CsvSource({"verify, ''", "extract, -torders", "repack, -o", "index, -o"})
  void theCommandLineShowsProgressWhenAsked(String command, String option) {
    List<Object> words = new ArrayList<>(List.of(command, PIPED));
    if (!option.isEmpty()) {
      words.add(option.equals("-o") ? option + folder.resolve("out") : option);
    }
    assertThat(Pgleap.run(words.toArray()).succeeded().err()).doesNotContain("progress");
    words.add("--progress=on");
    assertThat(Pgleap.run(words.toArray()).succeeded().err())
        .containsPattern("progress: .* entry (\\d+)/\\1\n");
  }

  private void run(String operation, Archive archive) throws IOException {
    Path out = folder.resolve("out");
    switch (operation) {
      case "verify" -> archive.verify();
      case "extract" -> archive.extract("orders", out, ExtractOptions.defaults());
      case "repack" -> archive.repack(out);
      case "index" -> archive.writeIndex(out);
      case "script" ->
          archive.writeScript(OutputStream.nullOutputStream(), RestoreOptions.defaults());
      default -> {
        try (RowReader rows = archive.rows("orders")) {
          while (rows.next()) {}
        }
      }
    }
  }
}
