package dev.pgleap.io;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.time.LocalDateTime;
import java.util.Optional;

/**
 * Prints a wall-clock time through the C library, as pg_restore does. Java has other names for many
 * zones (GST for +04) and cannot read POSIX rules in TZ.
 */
public final class LocalClock {
  /** Room for a {@code struct tm}: nine ints, then fields that differ between platforms. */
  private static final int TM_INTS = 16;

  private LocalClock() {}

  interface TimeFunctions extends Library {
    long mktime(int[] tm);

    NativeLong strftime(byte[] into, NativeLong size, String format, int[] tm);
  }

  /** {@code YYYY-MM-DD HH:MM:SS ZONE}; empty where there is no such C library. */
  public static Optional<String> format(LocalDateTime time, int daylightSaving) {
    int[] tm = new int[TM_INTS];
    tm[0] = time.getSecond();
    tm[1] = time.getMinute();
    tm[2] = time.getHour();
    tm[3] = time.getDayOfMonth();
    tm[4] = time.getMonthValue() - 1;
    tm[5] = time.getYear() - 1900;
    tm[8] = daylightSaving;
    byte[] text = new byte[64];
    try {
      TimeFunctions c = Native.load(Platform.C_LIBRARY_NAME, TimeFunctions.class);
      c.mktime(tm);
      c.strftime(text, new NativeLong(text.length), "%Y-%m-%d %H:%M:%S %Z", tm);
    } catch (LinkageError unavailable) {
      return Optional.empty();
    }
    return Optional.of(Native.toString(text));
  }
}
