package dev.pgleap.io;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;

/** Linux's count of the bytes that storage delivered, which leaves out hits in the page cache. */
public final class KernelAccounting {
  private static final String FIELD = "read_bytes: ";

  private KernelAccounting() {}

  /** Includes the child processes that have ended. */
  public static OptionalLong bytesReadByProcess() {
    return read("/proc/self/io");
  }

  static OptionalLong bytesReadByThread() {
    return read("/proc/thread-self/io");
  }

  private static OptionalLong read(String file) {
    try (InputStream in = new FileInputStream(file)) {
      for (String line : new String(in.readAllBytes(), StandardCharsets.US_ASCII).split("\n", -1)) {
        if (line.startsWith(FIELD)) {
          return OptionalLong.of(Long.parseLong(line.substring(FIELD.length())));
        }
      }
      return OptionalLong.empty();
    } catch (IOException notLinux) {
      return OptionalLong.empty();
    }
  }
}
