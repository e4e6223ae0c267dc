package dev.pgleap.cli;

import java.io.IOException;

/** A mistake on the command line, which is reported with a pointer to {@code --help}. */
final class UsageException extends IOException {
  private static final long serialVersionUID = 1;

  private final boolean fromGetopt;

  UsageException(String problem) {
    this(problem, false);
  }

  UsageException(String problem, boolean fromGetopt) {
    super(problem);
    this.fromGetopt = fromGetopt;
  }

  /** getopt's complaints carry no "error:" label. */
  boolean fromGetopt() {
    return fromGetopt;
  }
}
