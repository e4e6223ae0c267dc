package dev.pgleap.db.transport;

/** Puts the JDK's and the driver's exceptions into words. */
public final class Causes {
  private Causes() {}

  /** The innermost message, since the outer ones only say that something failed. */
  public static String of(Throwable failure) {
    Throwable inner = failure;
    while (inner.getCause() != null && inner.getCause().getMessage() != null) {
      inner = inner.getCause();
    }
    return inner.getMessage() == null ? inner.getClass().getSimpleName() : inner.getMessage();
  }
}
