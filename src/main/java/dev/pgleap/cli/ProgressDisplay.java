package dev.pgleap.cli;

import dev.pgleap.api.Message;
import dev.pgleap.api.Progress;
import dev.pgleap.api.ProgressListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Shows progress: as a bar with a line for each job, or as plain periodic lines. */
final class ProgressDisplay implements ProgressListener {
  private static final Duration LINE_INTERVAL = Duration.ofSeconds(2);
  private static final int BAR_WIDTH = 20;
  private static final int JOBS_SHOWN = 16;
  private static final double MEGABYTE = 1024 * 1024;

  private final Console console;
  private final long start = System.nanoTime();
  private Duration nextLine = Duration.ZERO;

  ProgressDisplay(Console console) {
    this.console = console;
  }

  @Override
  public void update(Progress progress) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
    String figures = figures(progress, elapsed);
    if (console.stderrIsTerminal()) {
      List<String> lines = new ArrayList<>(List.of(bar(progress) + ' ' + figures));
      for (String job : progress.jobs().stream().limit(JOBS_SHOWN).toList()) {
        lines.add("  job " + lines.size() + ": " + (job.isEmpty() ? "idle" : job));
      }
      console.setStatus(lines);
    } else if (elapsed.compareTo(nextLine) >= 0
        || progress.entriesDone() == progress.entriesTotal()) {
      nextLine = elapsed.plus(LINE_INTERVAL);
      StringBuilder line = new StringBuilder("progress: ").append(figures);
      progress.jobs().forEach(job -> line.append(job.isEmpty() ? "" : "; " + job));
      console.report(Message.note(line.toString().replace('\n', ' ')));
    }
  }

  private static String bar(Progress progress) {
    int filled = (int) (fraction(progress) * BAR_WIDTH);
    return '[' + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + ']';
  }

  /** Of the bytes while their total is known and not reached; else of the entries. */
  private static double fraction(Progress progress) {
    long total = progress.bytesTotal().orElse(0);
    return progress.bytesDone() < total
        ? (double) progress.bytesDone() / total
        : (double) progress.entriesDone() / Math.max(1, progress.entriesTotal());
  }

  private static String figures(Progress progress, Duration elapsed) {
    long done = progress.bytesDone();
    long total = progress.bytesTotal().orElse(-1);
    double rate = done / (elapsed.toNanos() / 1e9);
    StringBuilder text = new StringBuilder(megabytes((double) done));
    text.append(total < 0 ? "" : "/" + megabytes((double) total)).append(" MB, ");
    text.append(megabytes(rate)).append(" MB/s, ");
    if (done > 0 && done < total) {
      long left = (long) ((total - done) / rate);
      text.append("%d:%02d:%02d left, ".formatted(left / 3600, left / 60 % 60, left % 60));
    }
    return text + "entry " + progress.entriesDone() + '/' + progress.entriesTotal();
  }

  private static String megabytes(double bytes) {
    return String.format(Locale.ROOT, "%.1f", bytes / MEGABYTE);
  }
}
