package dev.pgleap.cli;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.tune.BenchSetting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The options of {@code pgleap bench} that take a list of values to compare. */
final class BenchAxes {
  /** What is compared when no list is given. */
  static final List<Map<String, String>> FOR_ARCHIVE =
      List.of(
          Map.of(), Map.of("skip", "seek"), Map.of("skip", "read"), Map.of("locate", "parallel"));

  /** The same for physical backups. */
  static final List<Map<String, String>> FOR_CHAIN =
      List.of(
          Map.of(), Map.of("prefetch", "off"), Map.of("prefetch", "on"), Map.of("skip", "read"));

  /** By the option's name without its dashes. */
  private final Map<String, List<String>> given = new HashMap<>();

  boolean comparesJobs() {
    return !values(BenchSetting.JOBS).isEmpty();
  }

  List<OptionSyntax> options() {
    return List.of(
        list("NAME", "Locators.", "--locate"),
        list("NAME", "Skip strategies.", "--skip"),
        list("SIZE", "Distances for hybrid.", "--skip-distance"),
        list("MODE", "Prefetch modes: auto, on or off.", "--prefetch"),
        list("MODE", "Direct I/O modes: auto, on or off.", "--direct-io"),
        list("N", "Reads in flight.", "--io-concurrency"),
        list("SIZE", "Read sizes.", "--io-combine-limit"),
        list("N", "Numbers of jobs; for an archive it needs -d.", "-j", "--jobs"),
        list("STATE", "Page cache states: cold, the default, or warm.", "--cache"));
  }

  private OptionSyntax list(String label, String help, String... names) {
    List<String> values = values(names[names.length - 1].substring("--".length()));
    return new OptionSyntax(
        List.of(names),
        label + "[," + label + "...]",
        null,
        help,
        value -> values.addAll(List.of(value.split(",", -1))));
  }

  private List<String> values(String axis) {
    return given.computeIfAbsent(axis, unused -> new ArrayList<>());
  }

  /** Every combination, each checked now rather than minutes into the benchmark. */
  List<BenchSetting> settings(List<Map<String, String>> usual, Map<String, String> environment)
      throws IOException {
    List<String> jobs = values(BenchSetting.JOBS);
    List<String> caches = values("cache");
    requireAll("-j/--jobs", jobs, "[1-9]\\d{0,3}");
    requireAll("--cache", caches, "cold|warm");
    List<Map<String, String>> combinations = BenchSetting.combinations(this::values);
    if (combinations.equals(List.of(Map.<String, String>of()))) {
      combinations = usual;
    }
    List<BenchSetting> settings = new ArrayList<>();
    for (String cache : caches.isEmpty() ? List.of("cold") : caches) {
      for (Map<String, String> options : combinations) {
        check(options, environment);
        settings.add(new BenchSetting(BenchSetting.PGLEAP, cache.equals("cold"), options));
      }
    }
    return settings;
  }

  private static void check(Map<String, String> options, Map<String, String> environment)
      throws IOException {
    Map<String, String> reading = new HashMap<>(options);
    reading.remove(BenchSetting.JOBS);
    ReadArguments read = new ReadArguments();
    Getopt.parse(new AnnotatedOptions(read).options(), List.of(), BenchSetting.arguments(reading));
    read.applyTo(ReadOptions.builder(), environment);
  }

  private static void requireAll(String option, List<String> values, String pattern)
      throws UsageException {
    for (String value : values) {
      if (!value.matches(pattern)) {
        throw new UsageException("invalid value \"" + value + "\" for option " + option);
      }
    }
  }
}
