package dev.pgleap.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * COPY text read in the slow and obvious way, to judge the fast readers. One char is one byte.
 *
 * @param rows the fields, still escaped, of each row before the first fault
 * @param sound whether there is no fault and the end marker is there
 */
record PlainCopyText(List<List<String>> rows, boolean sound) {
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|(.))", Pattern.DOTALL);

  static PlainCopyText read(String text, int columns) {
    List<List<String>> rows = new ArrayList<>();
    String[] lines = text.split("\n", -1);
    for (int at = 0; at < lines.length - 1; at++) {
      if (lines[at].equals("\\.")) {
        return new PlainCopyText(
            rows, List.of(lines).subList(at + 1, lines.length).stream().allMatch(String::isEmpty));
      }
      List<String> fields = List.of(lines[at].split("\t", -1));
      if (fields.size() != columns || lines[at].contains("\0")) {
        break;
      }
      rows.add(fields);
    }
    return new PlainCopyText(rows, false);
  }

  static String unescape(String field) {
    return ESCAPE
        .matcher(field)
        .replaceAll(escape -> Matcher.quoteReplacement(Character.toString(meaning(escape))));
  }

  private static int meaning(MatchResult escape) {
    if (escape.group(1) != null) {
      return Integer.parseInt(escape.group(1), 8) & 0xff;
    }
    if (escape.group(2) != null) {
      return Integer.parseInt(escape.group(2), 16);
    }
    int control = "bfnrtv".indexOf(escape.group(3));
    return control < 0 ? escape.group(3).charAt(0) : "\b\f\n\r\t\013".charAt(control);
  }
}
