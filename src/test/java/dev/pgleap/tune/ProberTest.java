package dev.pgleap.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.Message;
import dev.pgleap.api.SkipStrategy.Move;
import dev.pgleap.io.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ProberTest {
  @TempDir Path folder;
  private final List<Message> messages = new ArrayList<>();
  private final Prober prober = new Prober(Duration.ofMillis(100), messages::add);

  private static ProbeResult simulated(ToDoubleFunction<ReadTrial> rate) {
    return new ProbeResult(
        Prober.trials().stream().map(t -> new ProbeResult.Rate(t, rate.applyAsDouble(t))).toList());
  }

  @Test
  void aSpinningDiskReadsThroughLongGaps() {
    ProbeResult findings =
        simulated(trial -> trial.move() == Move.READ ? 150e6 : trial.bytes() / 0.008);
    assertThat(findings.flags())
        .isEqualTo(
            "--skip=hybrid --skip-distance=1M --prefetch=off --direct-io=on --io-concurrency=16"
                + " --io-combine-limit=128k");
  }

  @Test
  void flashThatScalesSeeksOverShortOnes() {
    ProbeResult findings =
        simulated(
            trial ->
                trial.move() == Move.READ
                    ? (trial.directIo() ? 100e6 : 400e6) + trial.bytes() * 100
                    : trial.concurrency() * trial.bytes() / 50e-6);
    assertThat(findings.toSave()).isEqualTo(new Probe(16384, true, false, 64, 1 << 20));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void savesItsFindingsAndRemovesItsScratchFile() throws IOException {
    Path storage = Files.createDirectory(folder.resolve("storage"));
    Path small = Files.writeString(storage.resolve("small.dump"), "untouched");
    Prober.Report report = prober.probe(small, folder.resolve("cache"));
    assertThat(Probe.load(folder.resolve("cache"), storage)).contains(report.findings().toSave());
    assertThat(storage.toFile().list()).containsExactly("small.dump");
    assertThat(small).hasContent("untouched");
    assertThat(messages).isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aCacheThatCannotBeWrittenCostsOnlyAWarning() throws IOException {
    Prober.Report report =
        prober.probe(folder, Files.createFile(folder.resolve("file")).resolve("cache"));
    assertThat(report.savedTo()).isNull();
    assertThat(messages)
        .singleElement()
        .extracting(Message::text)
        .asString()
        .startsWith("could not save");
  }
}
