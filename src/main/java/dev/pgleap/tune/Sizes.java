package dev.pgleap.tune;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Byte counts as people type them in options, in powers of 1024. */
public final class Sizes {
  private static final String PREFIXES = "kMGT";

  private Sizes() {}

  /** Reads {@code 4096}, {@code 128k}, {@code 128kB}, {@code 1M} or {@code 1MiB}, in any case. */
  public static long parse(String text) {
    Matcher match =
        Pattern.compile("(\\d{1,18}) ?(?:([kmgt])(?:i?b)?|b)?")
            .matcher(text.strip().toLowerCase(Locale.ROOT));
    if (match.matches()) {
      long count = Long.parseLong(match.group(1));
      String prefix = match.group(2);
      int shift = prefix == null ? 0 : 10 * (PREFIXES.toLowerCase(Locale.ROOT).indexOf(prefix) + 1);
      if (count <= Long.MAX_VALUE >> shift) {
        return count << shift;
      }
    }
    throw new IllegalArgumentException(
        "\"" + text + "\" is not a size; write it like 4096, 128k or 1MB");
  }

  /** The shortest exact spelling that {@link #parse} reads back. */
  public static String format(long bytes) {
    int power =
        bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, PREFIXES.length());
    return power == 0
        ? Long.toString(bytes)
        : "" + (bytes >> (10 * power)) + PREFIXES.charAt(power - 1);
  }
}
