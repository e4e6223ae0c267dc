package dev.pgleap.tune;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** A bar for each setting's median, with a line across its spread, as SVG. */
final class BarChart {
  private static final int MARGIN = 16;
  private static final int TOP = 60;
  private static final int ROW = 26;
  private static final int PLOT_WIDTH = 420;
  private static final int VALUE_WIDTH = 64;
  private static final double LABEL_CHARACTER = 7.3;
  private static final double TITLE_CHARACTER = 9;

  private final String title;
  private final List<Measurement> results;
  private final boolean bothCaches;
  private final int left;
  private final int bottom;
  private final BigDecimal tick;
  private final int ticks;
  private final StringBuilder svg = new StringBuilder();

  BarChart(String title, List<Measurement> results) {
    this.title = title;
    this.results = results;
    bothCaches = results.stream().map(row -> row.setting().cold()).distinct().count() > 1;
    int longest = results.stream().mapToInt(row -> label(row).length()).max().orElse(0);
    left = 2 * MARGIN + (int) (longest * LABEL_CHARACTER);
    bottom = TOP + ROW * results.size();
    double slowest = results.stream().mapToDouble(Measurement::slowest).max().orElse(1);
    tick = roundStepAbove(slowest / 6);
    ticks = (int) Math.ceil(slowest / tick.doubleValue());
  }

  String svg() {
    int width =
        Math.max(
            left + PLOT_WIDTH + VALUE_WIDTH, 2 * MARGIN + (int) (title.length() * TITLE_CHARACTER));
    int height = bottom + 2 * ROW;
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
            + " font-family='sans-serif' font-size='12' fill='#222'>",
        width, height);
    add("<rect width='%d' height='%d' fill='#fff'/>", width, height);
    add("<text x='%d' y='24' font-size='15' font-weight='bold'>%s</text>", MARGIN, escape(title));
    add(
        "<text x='%d' y='43' fill='#555'>%sMedian of %d runs; the line spans fastest to slowest.</text>",
        MARGIN,
        bothCaches ? "" : results.get(0).setting().cold() ? "Cold cache. " : "Warm cache. ",
        results.get(0).runs().size());
    drawAxis();
    for (int row = 0; row < results.size(); row++) {
      drawBar(results.get(row), TOP + row * ROW + ROW / 2);
    }
    return svg.append("</svg>\n").toString();
  }

  private void drawAxis() {
    for (int count = 0; count <= ticks; count++) {
      BigDecimal seconds = tick.multiply(BigDecimal.valueOf(count)).stripTrailingZeros();
      double x = x(seconds.doubleValue());
      add("<path d='M%.1f %dV%d' stroke='#ddd'/>", x, TOP, bottom);
      add(
          "<text x='%.1f' y='%d' text-anchor='middle' fill='#555'>%s</text>",
          x, bottom + 16, seconds.toPlainString());
    }
    add(
        "<text x='%d' y='%d' text-anchor='middle' fill='#555'>%s</text>",
        left + PLOT_WIDTH / 2, bottom + 36, "seconds, whole process (shorter is better)");
  }

  private void drawBar(Measurement result, int y) {
    add(
        "<text x='%d' y='%d' font-family='monospace'>%s</text>",
        MARGIN, y + 4, escape(label(result)));
    add(
        "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
        left,
        y - 8,
        x(result.median()) - left,
        result.setting().isReference() ? "#b0b0b0" : "#5b9bd5");
    add(
        "<path d='M%.1f %dv8m0-4H%.1fm0-4v8' stroke='#222' fill='none'/>",
        x(result.fastest()), y - 4, x(result.slowest()));
    add("<text x='%.1f' y='%d'>%.2f s</text>", x(result.slowest()) + 6, y + 4, result.median());
  }

  private String label(Measurement result) {
    return (bothCaches ? result.setting().cache() + ": " : "") + result.setting().label();
  }

  private double x(double seconds) {
    return left + PLOT_WIDTH * seconds / (ticks * tick.doubleValue());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private void add(String element, Object... values) {
    svg.append(String.format(Locale.ROOT, element, values)).append('\n');
  }

  /** The least of 1, 2 or 5 times a power of ten that is at least the given step. */
  private static BigDecimal roundStepAbove(double step) {
    int power = (int) Math.floor(Math.log10(step));
    double leading = step / Math.pow(10, power);
    int digit = leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10;
    return BigDecimal.valueOf(digit).scaleByPowerOfTen(power);
  }

  /** XML has no way to hold control characters. */
  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("\\p{Cc}", " ");
  }
}
