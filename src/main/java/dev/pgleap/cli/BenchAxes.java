package dev.pgleap.cli;

import static java.util.Map.entry;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.tune.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options of {@code pgleap bench} that take a list of values to compare. */
final class BenchAxes {
  /** What is compared when no list is given. */
  private static final List<Map<String, String>> USUAL =
      List.of(
          Map.of(), Map.of("skip", "seek"), Map.of("skip", "read"), Map.of("locate", "parallel"));

  @Option(names = "--locate", split = ",", paramLabel = "NAME", description = "Locators.")
  private List<String> locators = new ArrayList<>();

  @Option(names = "--skip", split = ",", paramLabel = "NAME", description = "Skip strategies.")
  private List<String> skips = new ArrayList<>();

  @Option(
      names = "--skip-distance",
      split = ",",
      paramLabel = "SIZE",
      description = "Distances for hybrid.")
  private List<String> distances = new ArrayList<>();

  @Option(
      names = "--prefetch",
      split = ",",
      paramLabel = "MODE",
      description = "Prefetch modes: auto, on or off.")
  private List<String> prefetch = new ArrayList<>();

  @Option(
      names = "--direct-io",
      split = ",",
      paramLabel = "MODE",
      description = "Direct I/O modes: auto, on or off.")
  private List<String> directIo = new ArrayList<>();

  @Option(
      names = "--io-concurrency",
      split = ",",
      paramLabel = "N",
      description = "Reads in flight.")
  private List<String> concurrencies = new ArrayList<>();

  @Option(
      names = "--io-combine-limit",
      split = ",",
      paramLabel = "SIZE",
      description = "Read sizes.")
  private List<String> combineLimits = new ArrayList<>();

  @Option(
      names = {"-j", "--jobs"},
      split = ",",
      paramLabel = "N",
      description = "Numbers of connections; needs -d.")
  private List<String> jobs = new ArrayList<>();

  @Option(
      names = "--cache",
      split = ",",
      paramLabel = "STATE",
      description = "Page cache states: cold, the default, or warm.")
  private List<String> caches = new ArrayList<>();

  /** Every combination, each checked now rather than minutes into the benchmark. */
  List<Setting> settings(boolean intoDatabase, Map<String, String> environment) throws IOException {
    if (!jobs.isEmpty() && !intoDatabase) {
      throw new UsageException("option -j/--jobs requires option -d/--dbname");
    }
    requireAll("-j/--jobs", jobs, "[1-9]\\d{0,3}");
    requireAll("--cache", caches, "cold|warm");
    List<Map<String, String>> combinations =
        Setting.combinations(
            Map.ofEntries(
                entry("locate", locators),
                entry("skip", skips),
                entry("skip-distance", distances),
                entry("prefetch", prefetch),
                entry("direct-io", directIo),
                entry("io-concurrency", concurrencies),
                entry("io-combine-limit", combineLimits),
                entry(Setting.JOBS, jobs)));
    if (combinations.equals(List.of(Map.<String, String>of()))) {
      combinations = USUAL;
    }
    List<Setting> settings = new ArrayList<>();
    for (String cache : caches.isEmpty() ? List.of("cold") : caches) {
      for (Map<String, String> options : combinations) {
        check(options, environment);
        settings.add(new Setting(false, cache.equals("cold"), options));
      }
    }
    return settings;
  }

  private static void check(Map<String, String> options, Map<String, String> environment)
      throws IOException {
    Map<String, String> reading = new HashMap<>(options);
    reading.remove(Setting.JOBS);
    String[] arguments = Setting.arguments(reading).toArray(String[]::new);
    CommandLine.populateCommand(new ReadArguments(), arguments)
        .applyTo(ReadOptions.builder(), environment);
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
