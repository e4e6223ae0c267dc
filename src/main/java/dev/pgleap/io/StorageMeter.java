package dev.pgleap.io;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import java.util.Properties;

/** Linux's count of the bytes that storage delivers, which leaves out hits in the page cache. */
public record StorageMeter(String file, long atStart) {
  /** Includes the child processes that have ended. */
  public static StorageMeter ofProcess() {
    return new StorageMeter("/proc/self/io", total("/proc/self/io"));
  }

  static StorageMeter ofThread() {
    return new StorageMeter("/proc/thread-self/io", total("/proc/thread-self/io"));
  }

  /** The bytes since the meter was made; empty where the kernel does not tell. */
  public OptionalLong bytesRead() {
    long now = total(file);
    return atStart < 0 || now < 0 ? OptionalLong.empty() : OptionalLong.of(now - atStart);
  }

  private static long total(String file) {
    Properties fields = new Properties();
    try (InputStream in = new FileInputStream(file)) {
      fields.load(in);
    } catch (IOException notLinux) {
      return -1;
    }
    return Long.parseLong(fields.getProperty("read_bytes", "-1"));
  }
}
