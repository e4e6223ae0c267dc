package dev.pgleap.tune;

import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The runs of one setting. */
public record Measurement(BenchSetting setting, List<TimedRun> runs) {
  /**
   * One whole process.
   *
   * @param stats what {@code --io-stats} gave, by key; of pg_restore, only what the kernel counted
   */
  record TimedRun(double seconds, Map<String, String> stats) {}

  public Measurement {
    runs = runs.stream().sorted(Comparator.comparingDouble(TimedRun::seconds)).toList();
  }

  double median() {
    return (runs.get(runs.size() / 2).seconds() + runs.get((runs.size() - 1) / 2).seconds()) / 2;
  }

  double fastest() {
    return runs.get(0).seconds();
  }

  double slowest() {
    return runs.get(runs.size() - 1).seconds();
  }

  /** A statistic of the median run; empty if it is not known. */
  String stat(String key) {
    String value = runs.get(runs.size() / 2).stats().getOrDefault(key, "");
    return value.equals("unknown") ? "" : value;
  }
}
