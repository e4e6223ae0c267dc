package dev.pgleap.db;

import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Puts the JDK's and the driver's exceptions into words. */
final class Causes {
  private Causes() {}

  /** The innermost message, since the outer ones only say that something failed. */
  static String of(Throwable failure) {
    Throwable inner = failure;
    while (inner.getCause() != null && inner.getCause().getMessage() != null) {
      inner = inner.getCause();
    }
    if (inner instanceof NoSuchFileException) {
      return "no such file";
    }
    if (inner instanceof AccessDeniedException) {
      return "permission denied";
    }
    return inner.getMessage() == null ? inner.getClass().getSimpleName() : inner.getMessage();
  }
}
