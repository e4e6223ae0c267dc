package dev.pgleap.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Folders that outlive one test and are removed when the JVM ends. */
public final class Scratch {
  /** Short, because a Unix socket's path may have only about 100 bytes. */
  static final Path PARENT = Path.of("/tmp");

  private static final Path BASE = create(PARENT);

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Command.of("rm", "-rf", BASE).run()));
  }

  private Scratch() {}

  public static Path folder() {
    return create(BASE);
  }

  static Path create(Path parent) {
    try {
      return Files.createTempDirectory(parent, "pgleap-test-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
