package dev.pgleap.tune;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Failures;
import dev.pgleap.io.PageCache;
import dev.pgleap.io.StorageMeter;
import dev.pgleap.tune.Measurement.TimedRun;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Times whole processes. The settings take turns, so that a change in the machine's speed hits all
 * alike.
 */
public final class Bench {
  /** What the runs do. */
  public interface Workload {
    /** The name of the stock program to measure beside pgleap; empty if there is none. */
    Optional<String> reference();

    /** The local files that a run reads. */
    List<Path> files() throws IOException;

    /** Undoes what the last run did, and gives the command of the next. */
    List<String> prepare(BenchSetting setting) throws IOException;
  }

  /** A run of pgleap has to end standard error with its statistics. */
  static final List<String> PGLEAP_OPTIONS = List.of("--progress=off", "--io-stats");

  private final Workload workload;
  private final Map<String, String> environment;
  private final MessageListener messages;
  private final Set<String> said = new HashSet<>();

  public Bench(Workload workload, Map<String, String> environment, MessageListener messages) {
    this.workload = workload;
    this.environment = environment;
    this.messages = messages;
  }

  /** Measures each setting, and the stock program wherever it has a match. */
  public List<Measurement> measure(List<BenchSetting> settings, int rounds) throws IOException {
    Map<BenchSetting, List<TimedRun>> runs = new LinkedHashMap<>();
    for (BenchSetting setting : settings) {
      runs.put(setting, new ArrayList<>());
      if (workload.reference().isPresent()) {
        BenchSetting reference = setting.forReference(workload.reference().get());
        runs.remove(reference); // It belongs after the last of the settings that it stands beside.
        runs.put(reference, new ArrayList<>());
      }
    }
    for (int round = 1; round <= rounds; round++) {
      messages.report(Message.note("round " + round + " of " + rounds));
      runRound(runs);
    }
    return runs.entrySet().stream()
        .map(row -> new Measurement(row.getKey(), row.getValue()))
        .toList();
  }

  private void runRound(Map<BenchSetting, List<TimedRun>> runs) throws IOException {
    for (Map.Entry<BenchSetting, List<TimedRun>> row : List.copyOf(runs.entrySet())) {
      BenchSetting setting = row.getKey();
      List<String> command = workload.prepare(setting);
      prepareCache(setting.cold());
      try {
        row.getValue().add(run(setting, command));
      } catch (PgleapException failed) {
        if (!setting.isReference()) {
          throw failed;
        }
        warnOnce("leaving out " + failed.getMessage());
        runs.remove(setting);
      }
    }
  }

  private TimedRun run(BenchSetting setting, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().putAll(environment);
    StorageMeter storage = StorageMeter.ofProcess();
    long began = System.nanoTime();
    Process process = builder.start();
    List<String> errors;
    try (InputStream stderr = process.getErrorStream()) {
      process.getOutputStream().close();
      errors = new String(stderr.readAllBytes(), UTF_8).lines().toList();
      process.waitFor();
    } catch (InterruptedException e) {
      process.destroy();
      throw Failures.interrupted();
    }
    double seconds = (System.nanoTime() - began) / 1e9;
    if (process.exitValue() != 0) {
      String cause = errors.stream().filter(line -> line.contains("error")).findFirst().orElse("");
      throw new PgleapException(
          setting.label() + ", which failed with exit code " + process.exitValue() + ": " + cause,
          "get that run to succeed by itself first");
    }
    errors.stream()
        .filter(line -> line.contains(": warning: "))
        .forEach(line -> warnOnce(line.split(": warning: ", 2)[1]));
    Map<String, String> counted = new HashMap<>();
    storage.bytesRead().ifPresent(bytes -> counted.put("bytes_from_storage", Long.toString(bytes)));
    return new TimedRun(seconds, setting.isReference() ? counted : stats(errors));
  }

  private void prepareCache(boolean cold) throws IOException {
    for (Path file : workload.files()) {
      if (!cold) {
        Files.copy(file, OutputStream.nullOutputStream());
      } else if (!PageCache.evict(file, 0)) {
        warnOnce("a file's cached pages cannot be dropped here, so cold runs may be warm");
      }
    }
  }

  private static Map<String, String> stats(List<String> errors) {
    Map<String, String> stats = new HashMap<>();
    for (String pair : errors.get(errors.size() - 1).split(" ", -1)) {
      String[] parts = pair.split("=", 2);
      stats.put(parts[0], parts[parts.length - 1]);
    }
    return stats;
  }

  private void warnOnce(String text) {
    if (said.add(text)) {
      messages.report(Message.warning(text, null));
    }
  }
}
