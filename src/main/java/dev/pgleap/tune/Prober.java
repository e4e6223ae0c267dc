package dev.pgleap.tune;

import static dev.pgleap.io.Input.DEFAULT_COMBINE_LIMIT;
import static dev.pgleap.io.Input.DEFAULT_CONCURRENCY;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.SkipStrategy.Move;
import dev.pgleap.io.Failures;
import dev.pgleap.io.PageCache;
import dev.pgleap.io.Probe;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Measures the storage that holds a path, on a large file there or on a scratch file. */
public final class Prober {
  private static final int MEGABYTE = 1 << 20;
  private static final long LARGE_ENOUGH = 64L * MEGABYTE;
  private static final long MOST_USED = 1024L * MEGABYTE;
  private static final long SCRATCH_BYTES = 256L * MEGABYTE;

  /** Trials start at this many places in turn, to get less help from the device's own cache. */
  private static final int STARTS = 8;

  /**
   * A finished probe.
   *
   * @param savedTo null if the findings could not be saved
   */
  public record Report(String device, ProbeResult findings, @Nullable Path savedTo) {}

  private final long budgetNanos;
  private final MessageListener messages;
  private boolean cold = true;

  /** Writing a scratch file gets a quarter of the time, and the trials the rest. */
  public Prober(Duration budget, MessageListener messages) {
    budgetNanos = budget.toNanos();
    this.messages = messages;
  }

  public Report probe(Path path, Path cache) throws IOException {
    if (!Files.isDirectory(path) && !Files.isRegularFile(path)) {
      throw new PgleapException(
          "\"" + path + "\" is not an existing file or folder",
          "name a large archive, or a folder on the storage that holds your archives");
    }
    ProbeResult findings;
    if (Files.isRegularFile(path) && Files.size(path) >= LARGE_ENOUGH) {
      findings = measure(path);
    } else {
      findings =
          measureScratchIn(Files.isDirectory(path) ? path : path.toRealPath().resolveSibling(""));
    }
    return new Report(Probe.deviceOf(path), findings, save(findings, cache, path));
  }

  static List<ReadTrial> trials() {
    List<ReadTrial> trials = new ArrayList<>();
    for (int size : new int[] {32 << 10, DEFAULT_COMBINE_LIMIT, MEGABYTE}) {
      trials.add(new ReadTrial(Move.READ, size, false, false, 1));
    }
    trials.add(new ReadTrial(Move.READ, DEFAULT_COMBINE_LIMIT, true, false, DEFAULT_CONCURRENCY));
    for (int size : new int[] {DEFAULT_COMBINE_LIMIT, MEGABYTE}) {
      for (int concurrency : new int[] {1, 4, DEFAULT_CONCURRENCY}) {
        trials.add(new ReadTrial(Move.READ, size, false, true, concurrency));
      }
    }
    for (int gap = 4 << 10; gap <= 2 * MEGABYTE; gap *= 2) {
      trials.add(new ReadTrial(Move.SEEK, gap, false, false, 1));
    }
    for (int gap : new int[] {32 << 10, DEFAULT_COMBINE_LIMIT, 512 << 10}) {
      trials.add(new ReadTrial(Move.SEEK, gap, true, false, DEFAULT_CONCURRENCY));
      trials.add(new ReadTrial(Move.SEEK, gap, false, true, 1));
    }
    for (int concurrency : new int[] {4, DEFAULT_CONCURRENCY, 64}) {
      trials.add(new ReadTrial(Move.SEEK, DEFAULT_COMBINE_LIMIT, false, false, concurrency));
    }
    return trials;
  }

  private ProbeResult measure(Path file) throws IOException {
    long used = Math.min(Files.size(file), MOST_USED);
    List<ReadTrial> trials = trials();
    long slice = budgetNanos * 3 / 4 / (trials.size() + 2);
    // Classes and native code load now, so that no trial pays for them.
    new ReadTrial(Move.SEEK, DEFAULT_COMBINE_LIMIT, true, false, 4).run(file, 0, used, slice / 2);
    new ReadTrial(Move.READ, DEFAULT_COMBINE_LIMIT, false, true, 4).run(file, 0, used, slice / 2);
    List<ProbeResult.Rate> rates = new ArrayList<>();
    for (ReadTrial trial : trials) {
      cold &= PageCache.evict(file, used);
      long start = (used / 2 / STARTS * (rates.size() % STARTS)) & -MEGABYTE;
      trial
          .run(file, start, used, slice)
          .ifPresent(rate -> rates.add(new ProbeResult.Rate(trial, rate)));
    }
    return new ProbeResult(rates);
  }

  private ProbeResult measureScratchIn(Path folder) throws IOException {
    Path scratch = null;
    try {
      try {
        scratch = Files.createTempFile(folder, ".pgleap-probe", ".tmp");
        scratch.toFile().deleteOnExit(); // Ctrl-C skips the finally clause.
        fill(scratch, Math.min(SCRATCH_BYTES, Files.getFileStore(scratch).getUsableSpace() / 4));
      } catch (IOException e) {
        throw new PgleapException(
            "could not write a scratch file in \"" + folder + "\": " + Failures.reason(e),
            "name a file of 64 MB or more on that storage, which is only read",
            e);
      }
      return measure(scratch);
    } finally {
      if (scratch != null) {
        Files.deleteIfExists(scratch);
      }
    }
  }

  /** The bytes are random, so that no file system compresses or shares them. */
  private void fill(Path scratch, long bytes) throws IOException {
    long deadline = System.nanoTime() + budgetNanos / 4;
    SplittableRandom random = new SplittableRandom();
    byte[] noise = new byte[8 * MEGABYTE];
    try (FileChannel channel = FileChannel.open(scratch, StandardOpenOption.WRITE)) {
      do {
        random.nextBytes(noise);
        Channels.newOutputStream(channel).write(noise);
        channel.force(false);
      } while (channel.size() < bytes && System.nanoTime() - deadline < 0);
    }
  }

  private @Nullable Path save(ProbeResult findings, Path cache, Path onDevice) {
    if (!cold) {
      messages.report(
          Message.warning(
              "a file's cached pages cannot be dropped here, so the figures may be those of memory"
                  + " and were not saved",
              "compare settings on a real archive with \"pgleap bench\""));
      return null;
    }
    try {
      return findings.toSave().save(cache, onDevice);
    } catch (IOException e) {
      messages.report(
          Message.warning(
              "could not save the findings in \"" + cache + "\": " + Failures.reason(e),
              "set XDG_CACHE_HOME to a folder that you can write to, or pass the flags yourself"));
      return null;
    }
  }
}
