package dev.pgleap.plan.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadCostsTest {
  @ParameterizedTest
  @CsvSource({
    "1000, 2, false, true, true", "1000, 3, false, true, false", "1000, 3, true, true, true",
        "1000, 4, true, true, false",
    "-1, 2, true, true, true", "10, 2, true, true, false", "1000, 2, true, false, false",
        "1000, 1, true, false, true"
  })
  void freezesWhereThatSavesMoreThanSplitting(
      long megabytes, int jobs, boolean binary, boolean scanned, boolean freezes) {
    assertThat(new LoadCosts(megabytes << 20, jobs, binary, scanned).favourFreezing())
        .isEqualTo(freezes);
  }
}
