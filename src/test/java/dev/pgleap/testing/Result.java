package dev.pgleap.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** What a finished program left behind. */
public final class Result {
  private final String command;
  private final int exitCode;
  private final byte[] stdout;
  private final byte[] stderr;

  Result(String command, int exitCode, byte[] stdout, byte[] stderr) {
    this.command = command;
    this.exitCode = exitCode;
    this.stdout = stdout;
    this.stderr = stderr;
  }

  public int exitCode() {
    return exitCode;
  }

  public byte[] bytes() {
    return stdout;
  }

  /** Standard output as UTF-8. */
  public String out() {
    return new String(stdout, UTF_8);
  }

  /** Standard output with one char per byte: exact in any encoding, yet readable in a diff. */
  public String raw() {
    return new String(stdout, ISO_8859_1);
  }

  /** Standard error as UTF-8. */
  public String err() {
    return new String(stderr, UTF_8);
  }

  /** Fails the test unless the exit code is 0. */
  public Result succeeded() {
    return exited(0);
  }

  /** Fails the test, showing standard error, unless the exit code is the given one. */
  public Result exited(int expected) {
    if (exitCode != expected) {
      throw new AssertionError("expected exit code " + expected + ", but " + this);
    }
    return this;
  }

  @Override
  public String toString() {
    return command + " exited with " + exitCode + "\n" + err();
  }
}
