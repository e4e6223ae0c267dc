package dev.pgleap.cli;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.tune.BenchSetting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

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

  private BenchAxes() {}

  static boolean comparesJobs(CommandSpec given) {
    return !values(given, BenchSetting.JOBS).isEmpty();
  }

  /** For a command to mix in, and to pass to {@link #settings} once picocli has filled it. */
  static CommandSpec options() {
    return CommandSpec.create()
        .addOption(list("NAME", "Locators.", "--locate"))
        .addOption(list("NAME", "Skip strategies.", "--skip"))
        .addOption(list("SIZE", "Distances for hybrid.", "--skip-distance"))
        .addOption(list("MODE", "Prefetch modes: auto, on or off.", "--prefetch"))
        .addOption(list("MODE", "Direct I/O modes: auto, on or off.", "--direct-io"))
        .addOption(list("N", "Reads in flight.", "--io-concurrency"))
        .addOption(list("SIZE", "Read sizes.", "--io-combine-limit"))
        .addOption(list("N", "Numbers of jobs; for an archive it needs -d.", "-j", "--jobs"))
        .addOption(list("STATE", "Page cache states: cold, the default, or warm.", "--cache"));
  }

  private static OptionSpec list(String label, String help, String... names) {
    return OptionSpec.builder(names)
        .type(List.class)
        .auxiliaryTypes(String.class)
        .splitRegex(",")
        .paramLabel(label)
        .description(help)
        .build();
  }

  private static List<String> values(CommandSpec given, String axis) {
    return Objects.requireNonNullElse(given.findOption("--" + axis).getValue(), List.of());
  }

  /** Every combination, each checked now rather than minutes into the benchmark. */
  static List<BenchSetting> settings(
      CommandSpec given, List<Map<String, String>> usual, Map<String, String> environment)
      throws IOException {
    List<String> jobs = values(given, BenchSetting.JOBS);
    List<String> caches = values(given, "cache");
    requireAll("-j/--jobs", jobs, "[1-9]\\d{0,3}");
    requireAll("--cache", caches, "cold|warm");
    List<Map<String, String>> combinations = BenchSetting.combinations(axis -> values(given, axis));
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
    String[] arguments = BenchSetting.arguments(reading).toArray(String[]::new);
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
