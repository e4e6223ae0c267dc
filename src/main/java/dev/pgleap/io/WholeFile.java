package dev.pgleap.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file that appears whole or not at all: under a temporary name, then renamed. */
public final class WholeFile {
  /** Produces a file's bytes. */
  @FunctionalInterface
  public interface Contents {
    /** Writes to an empty file, whose path is for calls that need one. Leaves the channel open. */
    void writeTo(FileChannel channel, Path temporary) throws IOException;
  }

  private WholeFile() {}

  /**
   * Creates or replaces {@code target}. A file that is replaced keeps its permissions, and a
   * symbolic link keeps pointing at it.
   */
  public static void write(Path target, Contents contents) throws IOException {
    try {
      boolean exists = Files.exists(target);
      if (exists && !Files.isRegularFile(target)) {
        throw new IOException("it is not a regular file");
      }
      replace(exists ? target.toRealPath() : target, exists, contents);
    } catch (PgleapException e) {
      throw e;
    } catch (IOException e) {
      throw new PgleapException(
          "could not write \"" + target + "\": " + Failures.reason(e),
          "name a file in a folder that you can write to and that has room",
          e);
    }
  }

  private static void replace(Path target, boolean exists, Contents contents) throws IOException {
    String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path temporary = target.resolveSibling(".pgleap-" + unique + ".tmp");
    try {
      try (FileChannel channel = FileChannel.open(temporary, CREATE_NEW, WRITE)) {
        temporary.toFile().deleteOnExit(); // Ctrl-C skips the finally clause.
        PosixFileAttributeView old =
            Files.getFileAttributeView(target, PosixFileAttributeView.class);
        if (exists && old != null) {
          Files.setPosixFilePermissions(temporary, old.readAttributes().permissions());
        }
        contents.writeTo(channel, temporary);
        channel.force(false);
      }
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}
