package dev.pgleap.cli;

import dev.pgleap.Archive;
import dev.pgleap.BackupChain;
import dev.pgleap.api.IoStats;
import dev.pgleap.api.Locator;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.ReadOptions;
import dev.pgleap.api.SkipStrategy;
import dev.pgleap.tune.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Opens a command's archive with the options that steer how it is read. */
final class ReadArguments {
  @Option(
      names = "--from-database",
      paramLabel = "NAME",
      description = "Read this database of pg_dumpall's output.")
  private @Nullable String fromDatabase;

  @Option(
      names = "--source-encoding",
      paramLabel = "NAME",
      description = "Restore an archive, or read a plain dump, in this encoding.")
  private @Nullable String sourceEncoding;

  @Option(
      names = "--skip",
      paramLabel = "NAME",
      description = "Cross unwanted data by auto, seek, read, hybrid or your own strategy.")
  private @Nullable String skip;

  @Option(
      names = "--skip-distance",
      paramLabel = "SIZE",
      description = "The longest gap that hybrid reads through.")
  private @Nullable String skipDistance;

  @Option(
      names = "--locate",
      paramLabel = "NAME",
      description = "Find data by auto, trailer, walk, parallel, tail or leap.")
  private @Nullable String locate;

  @Option(
      names = "--prefetch",
      paramLabel = "auto|on|off",
      description = "Ask for data before it is needed.")
  private @Nullable String prefetch;

  @Option(names = "--direct-io", paramLabel = "auto|on|off", description = "Bypass the page cache.")
  private @Nullable String directIo;

  @Option(names = "--io-concurrency", paramLabel = "N", description = "The most reads in flight.")
  private @Nullable String concurrency;

  @Option(
      names = "--io-combine-limit",
      paramLabel = "SIZE",
      description = "The size of a sequential read, and of merged ranges.")
  private @Nullable String combineLimit;

  @Option(
      names = "--offset-index",
      paramLabel = "FILE",
      description = "Use an index that is not beside the archive.")
  private @Nullable Path offsetIndex;

  @Option(
      names = "--io-stats",
      arity = "0..1",
      fallbackValue = "text",
      paramLabel = "json",
      description = "End standard error with what the reading cost.")
  private @Nullable String stats;

  private @Nullable Supplier<IoStats> costs;

  /** Checks the options and copies them to a builder, which it returns. */
  ReadOptions.Builder applyTo(ReadOptions.Builder options, Map<String, String> environment)
      throws IOException {
    if (stats != null) {
      oneOf("--io-stats", stats, "text", "json");
    }
    Optional.ofNullable(fromDatabase).ifPresent(options::fromDatabase);
    sourceEncoding().ifPresent(options::sourceEncoding);
    skipStrategy().ifPresent(options::skip);
    if (locate != null) {
      oneOf("--locate", locate, "auto", "trailer", "walk", "parallel", "tail", "leap");
      options.locator(Locator.valueOf(locate.toUpperCase(Locale.ROOT)));
    }
    toggle("--prefetch", prefetch).ifPresent(options::prefetch);
    toggle("--direct-io", directIo).ifPresent(options::directIo);
    if (concurrency != null) {
      try {
        options.ioConcurrency(Integer.parseInt(concurrency));
      } catch (IllegalArgumentException e) {
        throw invalid("--io-concurrency", concurrency, "give a number from 1 to 256");
      }
    }
    if (combineLimit != null) {
      try {
        options.ioCombineLimit(Math.toIntExact(Sizes.parse(combineLimit)));
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw invalid("--io-combine-limit", combineLimit, "give a size from 512 to 16MB");
      }
    }
    if (offsetIndex != null) {
      options.offsetIndex(offsetIndex);
    }
    return options.probeCache(probeCache(environment));
  }

  /** Takes a path, a URL, or null for standard input. */
  Archive open(@Nullable String archive, Console console, ReadOptions.Builder builder)
      throws IOException {
    ReadOptions options = applyTo(builder, console.environment()).messages(console).build();
    Archive opened;
    if (archive != null) {
      Operands.refuseConnectionString(archive);
      opened = Archive.open(archive, options);
    } else if (console.ownsProcess()) {
      console.interruption().closeIfStuck(console.stdin());
      opened = Archive.openStandardInput(options);
    } else {
      opened = Archive.open(console.stdin(), options);
    }
    console.interruption().closeIfStuck(opened);
    costs = opened::ioStats;
    return opened;
  }

  /** Takes physical backups, oldest first. */
  BackupChain openBackups(List<String> backups, Console console, ReadOptions.Builder builder)
      throws IOException {
    for (String backup : backups) {
      Operands.refuseConnectionString(backup);
    }
    ReadOptions options = applyTo(builder, console.environment()).messages(console).build();
    BackupChain chain = BackupChain.of(backups, options);
    costs = chain::ioStats;
    return chain;
  }

  Optional<String> sourceEncoding() {
    return Optional.ofNullable(sourceEncoding);
  }

  /** For {@link Action#afterwards}: ends standard error with what {@code --io-stats} asked for. */
  void printStats(Console console) throws IOException {
    if (costs != null && stats != null) {
      IoStats io = costs.get();
      console.printToStderr(stats.equals("json") ? IoStatsLine.json(io) : IoStatsLine.text(io));
    }
  }

  /** Where probes are saved. The XDG specification says to ignore a path that is not absolute. */
  static Path probeCache(Map<String, String> environment) {
    Path cache = Path.of(environment.getOrDefault("XDG_CACHE_HOME", ""));
    if (!cache.isAbsolute()) {
      cache = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".cache");
    }
    return cache.resolve("pgleap");
  }

  private Optional<SkipStrategy> skipStrategy() throws IOException {
    SkipStrategy hybrid = SkipStrategy.HYBRID;
    if (skipDistance != null) {
      try {
        hybrid = SkipStrategy.hybrid(Sizes.parse(skipDistance));
      } catch (IllegalArgumentException e) {
        throw invalid("--skip-distance", skipDistance, "give a size such as 4096, 128k or 1MB");
      }
    }
    if (skip == null || skip.equals("auto")) {
      return skipDistance == null ? Optional.empty() : Optional.of(hybrid);
    }
    return Optional.of(
        switch (skip) {
          case "seek" -> SkipStrategy.SEEK;
          case "read" -> SkipStrategy.READ;
          case "hybrid" -> hybrid;
          default -> pluggedIn(skip);
        });
  }

  private static SkipStrategy pluggedIn(String name) throws IOException {
    List<String> known = new ArrayList<>(List.of("auto", "seek", "read", "hybrid"));
    try {
      for (SkipStrategy strategy : ServiceLoader.load(SkipStrategy.class)) {
        if (strategy.name().equals(name)) {
          return strategy;
        }
        known.add(strategy.name());
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new PgleapException(
          "could not load a skip strategy: " + e.getMessage(),
          "check the jars in PGLEAP_CLASSPATH",
          e);
    }
    throw invalid(
        "--skip",
        name,
        "choose one of " + String.join(", ", known) + ", or name its jar in PGLEAP_CLASSPATH");
  }

  private static Optional<Boolean> toggle(String option, @Nullable String value)
      throws PgleapException {
    if (value == null || value.equals("auto")) {
      return Optional.empty();
    }
    oneOf(option, value, "auto", "on", "off");
    return Optional.of(value.equals("on"));
  }

  private static void oneOf(String option, String value, String... choices) throws PgleapException {
    if (!List.of(choices).contains(value)) {
      throw invalid(option, value, "choose one of " + String.join(", ", choices));
    }
  }

  private static PgleapException invalid(String option, String value, String hint) {
    return new PgleapException("invalid value \"" + value + "\" for option " + option, hint);
  }
}
