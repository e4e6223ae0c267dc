package dev.pgleap.basebackup;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in the WAL: a timeline, and an unsigned log sequence number. */
record WalPosition(long timeline, long lsn) {
  private static final Pattern LSN = Pattern.compile("(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})");

  static WalPosition parse(String timeline, String lsn) throws Malformed {
    Malformed.unless(timeline.matches("[1-9]\\d{0,9}"), "invalid timeline \"" + timeline + '"');
    return new WalPosition(Long.parseLong(timeline), parseLsn(lsn));
  }

  static long parseLsn(String text) throws Malformed {
    Matcher halves = LSN.matcher(text);
    Malformed.unless(halves.matches(), "invalid LSN \"" + text + '"');
    return Long.parseLong(halves.group(1), 16) << 32 | Long.parseLong(halves.group(2), 16);
  }

  static String format(long lsn) {
    return "%X/%X".formatted(lsn >>> 32, lsn & 0xffffffffL);
  }

  @Override
  public String toString() {
    return format(lsn) + " on timeline " + timeline;
  }
}
