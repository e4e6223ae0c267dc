package dev.pgleap.basebackup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/**
 * The file {@code backup_label}.
 *
 * @param text all of it, raw
 * @param parent where the backup that this one builds on starts; null in a full backup
 */
record BackupLabel(String text, WalPosition start, @Nullable WalPosition parent) {
  static final int LARGEST = 11_024;

  static BackupLabel parse(byte[] bytes) throws Malformed {
    Malformed.unless(bytes.length <= LARGEST, "it is too large for a label");
    String text = new String(bytes, ISO_8859_1);
    String start = field(text, "START WAL LOCATION").split(" ", 2)[0];
    String timeline = field(text, "START TIMELINE");
    Malformed.unless(!start.isEmpty(), "could not find START WAL LOCATION");
    Malformed.unless(!timeline.isEmpty(), "could not find START TIMELINE");
    String parentLsn = field(text, "INCREMENTAL FROM LSN");
    String parentTimeline = field(text, "INCREMENTAL FROM TLI");
    Malformed.unless(
        parentLsn.isEmpty() == parentTimeline.isEmpty(),
        "INCREMENTAL FROM LSN and INCREMENTAL FROM TLI must come together");
    return new BackupLabel(
        text,
        WalPosition.parse(timeline, start),
        parentLsn.isEmpty() ? null : WalPosition.parse(parentTimeline, parentLsn));
  }

  /** The value of a line, or an empty string. */
  String field(String key) {
    return field(text, key);
  }

  /** The label of the combined backup. */
  byte[] asFull() {
    return text.replaceAll("(?md)^INCREMENTAL FROM (LSN|TLI): .*\n?", "").getBytes(ISO_8859_1);
  }

  /** The last such line counts, since the user's own text comes earlier and may imitate one. */
  private static String field(String text, String key) {
    String value = "";
    for (String line : text.split("\n", -1)) {
      value = line.startsWith(key + ": ") ? line.substring(key.length() + 2) : value;
    }
    return value;
  }
}
