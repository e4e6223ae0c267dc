package dev.pgleap.tune;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.ConnectionOptions;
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
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Times whole processes. The settings take turns, so that a change in the machine's speed hits all
 * alike.
 */
public final class Bench {
  /**
   * What every run has in common.
   *
   * @param pgleap the words that start pgleap, with its options for every run
   * @param pgRestore the program to measure beside it, or null
   * @param files the archive's file or folder; null for a URL
   * @param listing the entries of those tables, for pg_restore, which reads names differently
   * @param server where to restore to; null to write a script to nowhere
   */
  public record Setup(
      List<String> pgleap,
      @Nullable Path pgRestore,
      String archive,
      @Nullable Path files,
      List<String> tables,
      Path listing,
      @Nullable ConnectionOptions server,
      Map<String, String> environment) {}

  private final Setup setup;
  private final MessageListener messages;
  private final Set<String> said = new HashSet<>();

  public Bench(Setup setup, MessageListener messages) {
    this.setup = setup;
    this.messages = messages;
  }

  /** Measures each setting, and pg_restore for each cache state and number of jobs among them. */
  public List<Measurement> measure(List<BenchSetting> settings, int rounds) throws IOException {
    Map<BenchSetting, List<TimedRun>> runs = new LinkedHashMap<>();
    for (BenchSetting setting : settings) {
      runs.put(setting, new ArrayList<>());
      if (setup.pgRestore() != null) {
        BenchSetting reference = setting.forPgRestore();
        runs.remove(reference); // It belongs after the last of the settings that it stands beside.
        runs.put(reference, new ArrayList<>());
      }
    }
    try (ScratchDatabase target =
        setup.server() == null ? null : new ScratchDatabase(setup.server(), messages)) {
      if (target != null) {
        messages.report(Message.note("restoring into " + target.name() + ", dropped at the end"));
      }
      for (int round = 1; round <= rounds; round++) {
        messages.report(Message.note("round " + round + " of " + rounds));
        runRound(runs, target);
      }
    }
    return runs.entrySet().stream()
        .map(row -> new Measurement(row.getKey(), row.getValue()))
        .toList();
  }

  private void runRound(Map<BenchSetting, List<TimedRun>> runs, @Nullable ScratchDatabase target)
      throws IOException {
    for (Map.Entry<BenchSetting, List<TimedRun>> row : List.copyOf(runs.entrySet())) {
      BenchSetting setting = row.getKey();
      if (target != null) {
        target.makeEmpty();
      }
      prepareCache(setting.cold());
      try {
        row.getValue().add(run(setting, target));
      } catch (PgleapException failed) {
        if (!setting.pgRestore()) {
          throw failed;
        }
        warnOnce("leaving out " + failed.getMessage());
        runs.remove(setting);
      }
    }
  }

  private TimedRun run(BenchSetting setting, @Nullable ScratchDatabase target) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command(setting, target))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().putAll(setup.environment());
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
    return new TimedRun(seconds, setting.pgRestore() ? counted : stats(errors));
  }

  private List<String> command(BenchSetting setting, @Nullable ScratchDatabase target) {
    List<String> command = new ArrayList<>();
    if (setting.pgRestore()) {
      command.add(String.valueOf(setup.pgRestore()));
      if (!setup.tables().isEmpty()) {
        command.add("--use-list=" + setup.listing());
      }
    } else {
      command.addAll(setup.pgleap());
      command.add("--io-stats");
      setup.tables().forEach(table -> command.add("--table=" + table));
    }
    command.addAll(BenchSetting.arguments(setting.options()));
    if (target == null) {
      command.add("--file=-");
    } else {
      // What belongs to the whole server is left out, so that nothing outlives the database.
      command.addAll(List.of("--no-owner", "--no-acl", "--no-subscriptions", "--no-tablespaces"));
      command.addAll(target.arguments());
    }
    command.addAll(List.of("--", setup.archive()));
    return command;
  }

  private void prepareCache(boolean cold) throws IOException {
    if (setup.files() == null) {
      return;
    }
    try (Stream<Path> all = Files.walk(setup.files().toRealPath(), 1)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        if (!cold) {
          Files.copy(file, OutputStream.nullOutputStream());
        } else if (!PageCache.evict(file, 0)) {
          warnOnce("a file's cached pages cannot be dropped here, so cold runs may be warm");
        }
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
