package dev.pgleap.fuzz;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/** What bin/fuzz and Jazzer call. */
public final class Fuzzer {
  private static Method target;
  private static Path folder;

  private Fuzzer() {}

  /** Prints the targets' names, and writes the inputs of each to {@code FOLDER/NAME/corpus}. */
  public static void main(String[] arguments) throws IOException {
    for (Method each : Targets.byName().values()) {
      Path corpus = Files.createDirectories(Path.of(arguments[0], each.getName(), "corpus"));
      int count = 0;
      for (byte[] input : Targets.inputs(each).values()) {
        Files.write(corpus.resolve("seed-" + count++), input);
      }
      System.out.println(each.getName());
    }
  }

  /** Takes the target's name. */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    target = Targets.byName().get(arguments[0]);
    folder = Files.createTempDirectory(arguments[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) throws Throwable {
    Targets.run(target, input, folder);
  }
}
