package dev.pgleap.basebackup;

import java.util.Map;
import java.util.TreeMap;

/** The file {@code tablespace_map}, by which a starting server would make its tablespace links. */
final class TablespaceMap {
  static final int LARGEST = 1 << 20;

  private TablespaceMap() {}

  /** By OID, the raw name of each folder. */
  static Map<String, String> parse(byte[] bytes) throws Malformed {
    Malformed.unless(bytes.length <= LARGEST, "it is too large for a tablespace map");
    Map<String, String> folders = new TreeMap<>();
    StringBuilder line = new StringBuilder();
    boolean escaped = false;
    for (byte next : bytes) {
      if (!escaped && (next == '\n' || next == '\r')) {
        String[] parts = line.toString().split(" ", 2);
        if (!line.isEmpty()) {
          Malformed.unless(
              parts.length == 2 && parts[0].matches("[1-9]\\d{0,9}") && line.indexOf("\0") < 0,
              "it has an invalid line");
          folders.put(parts[0], parts[1]);
        }
        line.setLength(0);
      } else if (escaped || next != '\\') {
        line.append((char) (next & 0xff));
      }
      escaped = !escaped && next == '\\';
    }
    Malformed.unless(line.isEmpty(), "its last line is not ended");
    return folders;
  }
}
