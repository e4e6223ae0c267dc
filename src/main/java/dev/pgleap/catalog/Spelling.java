package dev.pgleap.catalog;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Suggests what a mistyped name may have meant. */
public final class Spelling {
  private static final int SUGGESTIONS = 3;

  private Spelling() {}

  /** The next step after a name was not found, given the nearest names. */
  public static String hint(List<String> nearest) {
    return nearest.isEmpty()
        ? "list the archive's contents with -l"
        : "the nearest names are " + String.join(", ", nearest);
  }

  /** The few candidates whose {@code spelling} is closest, whatever the case. */
  public static <T> List<T> nearest(
      String typed, Stream<T> candidates, Function<T, String> spelling) {
    String wanted = typed.toLowerCase(Locale.ROOT);
    return candidates
        .distinct()
        .map(each -> Map.entry(each, edits(wanted, spelling.apply(each).toLowerCase(Locale.ROOT))))
        .sorted(Comparator.comparingInt(Map.Entry::getValue))
        .limit(SUGGESTIONS)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The Levenshtein distance. */
  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
