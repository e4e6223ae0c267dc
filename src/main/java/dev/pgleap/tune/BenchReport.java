package dev.pgleap.tune;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.io.WholeFile;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A benchmark's results as a table, as CSV and as a chart. */
public record BenchReport(String title, List<Measurement> results) {
  private static final List<String> STATS =
      List.of("reads", "seeks", "bytes_walked", "bytes_requested", "bytes_from_storage");

  public String table() {
    int width = results.stream().mapToInt(row -> row.setting().label().length()).max().orElse(0);
    String row = "%-" + Math.max(width, 7) + "s  %-5s  %-8s  %8s  %13s  %12s  %15s\n";
    StringBuilder text = new StringBuilder(title + "\n\n");
    text.append(
        row.formatted(
            "setting",
            "cache",
            "locator",
            "median s",
            "spread s",
            "MB requested",
            "MB from storage"));
    for (Measurement result : results) {
      text.append(
          row.formatted(
              result.setting().label(),
              result.setting().cache(),
              result.stat("locator"),
              decimal(result.median(), 2),
              decimal(result.fastest(), 2) + "-" + decimal(result.slowest(), 2),
              megabytes(result.stat("bytes_requested")),
              megabytes(result.stat("bytes_from_storage"))));
    }
    return text.toString();
  }

  public void writeCsv(Path file) throws IOException {
    List<String> header = new ArrayList<>(List.of("program", "cache"));
    BenchSetting.AXES.forEach(axis -> header.add(axis.replace('-', '_')));
    header.addAll(List.of("runs", "median_seconds", "min_seconds", "max_seconds", "locator_used"));
    header.addAll(STATS);
    StringBuilder csv = new StringBuilder(csvLine(header));
    for (Measurement result : results) {
      BenchSetting setting = result.setting();
      List<String> cells = new ArrayList<>(List.of(setting.program(), setting.cache()));
      BenchSetting.AXES.forEach(axis -> cells.add(setting.options().getOrDefault(axis, "")));
      cells.add(Integer.toString(result.runs().size()));
      cells.add(decimal(result.median(), 3));
      cells.add(decimal(result.fastest(), 3));
      cells.add(decimal(result.slowest(), 3));
      cells.add(result.stat("locator"));
      STATS.forEach(key -> cells.add(result.stat(key)));
      csv.append(csvLine(cells));
    }
    write(file, csv.toString());
  }

  public void writeChart(Path file) throws IOException {
    write(file, new BarChart(title, results).svg());
  }

  private static String decimal(double value, int places) {
    return String.format(Locale.ROOT, "%." + places + "f", value);
  }

  private static String megabytes(String bytes) {
    return bytes.isEmpty() ? "" : decimal(Long.parseLong(bytes) / 1e6, 1);
  }

  private static String csvLine(List<String> cells) {
    return cells.stream().map(BenchReport::csvCell).collect(Collectors.joining(",", "", "\n"));
  }

  /** Only the name of a plugged-in strategy can be more than a word or a number. */
  private static String csvCell(String value) {
    String text = value.matches("(?s)[=+@-].*") ? "'" + value : value;
    return text.matches("[\\w.]*") ? text : '"' + text.replace("\"", "\"\"") + '"';
  }

  private static void write(Path file, String text) throws IOException {
    WholeFile.write(
        file, (channel, path) -> Channels.newOutputStream(channel).write(text.getBytes(UTF_8)));
  }
}
