package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;

/** Words the operating system's failures, for which Java often gives only a file name. */
public final class Failures {
  private Failures() {}

  /** The cause alone, as {@code strerror} puts it. */
  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    if (failure instanceof AccessDeniedException) {
      return "Permission denied";
    }
    String text =
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
    return Objects.requireNonNullElse(text, failure.getClass().getSimpleName());
  }

  static PgleapException cannotOpen(Path path, IOException cause) {
    return new PgleapException(
        "could not open input file \"" + path + "\": " + reason(cause), null, cause);
  }

  static PgleapException cannotRead(String name, long position, IOException cause) {
    return cause instanceof PgleapException worded
        ? worded
        : new PgleapException(
            name + ", byte " + position + ": could not read from input file: " + reason(cause),
            "check the device or the program that supplies it, then try again",
            cause);
  }
}
