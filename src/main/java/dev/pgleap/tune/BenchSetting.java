package dev.pgleap.tune;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One row of a benchmark: a program and the options that set it apart.
 *
 * @param options values by the option's long name, without its dashes
 */
public record BenchSetting(String program, boolean cold, Map<String, String> options) {
  public static final String PGLEAP = "pgleap";
  public static final String JOBS = "jobs";

  /** Every option that can vary, in the order of the CSV's columns. */
  static final List<String> AXES =
      List.of(
          "locate",
          "skip",
          "skip-distance",
          "prefetch",
          "direct-io",
          "io-concurrency",
          "io-combine-limit",
          JOBS);

  /** Every combination of the values; a distance is combined only with what it applies to. */
  public static List<Map<String, String>> combinations(
      Function<String, List<String>> valuesOfAxis) {
    List<Map<String, String>> combinations = List.of(Map.of());
    for (String axis : AXES) {
      List<String> values = valuesOfAxis.apply(axis);
      List<Map<String, String>> longer = new ArrayList<>();
      for (Map<String, String> shorter : combinations) {
        boolean pointless =
            axis.equals("skip-distance")
                && !shorter.getOrDefault("skip", "hybrid").equals("hybrid");
        if (values.isEmpty() || pointless) {
          longer.add(shorter);
        } else {
          values.stream().distinct().forEach(value -> longer.add(with(shorter, axis, value)));
        }
      }
      combinations = longer;
    }
    return combinations;
  }

  public static List<String> arguments(Map<String, String> options) {
    return AXES.stream()
        .filter(options::containsKey)
        .map(axis -> "--" + axis + '=' + options.get(axis))
        .toList();
  }

  /** The run of a stock program to compare this one with. Only pg_restore has jobs. */
  BenchSetting forReference(String stock) {
    String jobs = stock.equals("pg_restore") ? options.get(JOBS) : null;
    return new BenchSetting(stock, cold, jobs == null ? Map.of() : Map.of(JOBS, jobs));
  }

  boolean isReference() {
    return !program.equals(PGLEAP);
  }

  String cache() {
    return cold ? "cold" : "warm";
  }

  String label() {
    return (program + ' ' + String.join(" ", arguments(options))).strip();
  }

  private static Map<String, String> with(Map<String, String> options, String axis, String value) {
    Map<String, String> more = new LinkedHashMap<>(options);
    more.put(axis, value);
    return more;
  }
}
