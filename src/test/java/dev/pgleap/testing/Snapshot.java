package dev.pgleap.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Takes out of a plain dump what differs between two dumps of equal databases. */
final class Snapshot {
  private static final int NOT_IN_COPY = -1;

  private Snapshot() {}

  static String normalize(String dump) {
    List<String> lines = new ArrayList<>();
    int firstRow = NOT_IN_COPY;
    for (String line : dump.split("\n", -1)) {
      if (firstRow == NOT_IN_COPY) {
        if (line.startsWith("\\restrict ") || line.startsWith("\\unrestrict ")) {
          continue;
        }
        // Not the statement's start, which a name with a line break puts on an earlier line.
        if (line.endsWith(" FROM stdin;")) {
          firstRow = lines.size() + 1;
        }
      } else if (line.equals("\\.")) {
        Collections.sort(lines.subList(firstRow, lines.size()));
        firstRow = NOT_IN_COPY;
      }
      lines.add(line);
    }
    return String.join("\n", lines);
  }
}
