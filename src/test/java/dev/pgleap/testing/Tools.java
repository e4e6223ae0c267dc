package dev.pgleap.testing;

import java.nio.file.Path;

/** Programs other than PostgreSQL's that tests need, installed from conda-forge on first use. */
public final class Tools {
  private Tools() {}

  /** The program that has the same name as its package, such as "rclone". */
  public static Path find(String name) {
    return find(name, name);
  }

  public static Path find(String condaPackage, String program) {
    return Path.of(search(condaPackage, "").succeeded().out().strip(), program);
  }

  static Result search(String name, String version) {
    return Command.of(Fixtures.ROOT.resolve("bin/find-tool"), name, version)
        .env("PG_BIN", System.getenv().getOrDefault("PG_BIN", ""))
        .run();
  }
}
