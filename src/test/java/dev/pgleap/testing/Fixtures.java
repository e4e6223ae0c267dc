package dev.pgleap.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Where the test archives are. fixtures/README.md describes them. */
public final class Fixtures {
  /** The project's folder, which is where Maven runs tests. */
  public static final Path ROOT = Path.of("").toAbsolutePath();

  private static final Path ARCHIVES = ROOT.resolve("fixtures/archives");
  private static final Path CORPUS = ROOT.resolveSibling("shared/corpus");

  private Fixtures() {}

  public static Path archive(String name) {
    return ARCHIVES.resolve(name);
  }

  /** The bundled archives whose names match a glob, in order. */
  public static List<Path> archives(String glob) {
    return list(ARCHIVES, glob);
  }

  /**
   * Other people's archives, from a folder beside the project; the test is skipped if that is
   * absent. The good ones match {@code v*} and the damaged ones {@code bad-*}.
   */
  public static List<Path> corpus(String glob) {
    assumeTrue(Files.isDirectory(CORPUS), "no corpus at " + CORPUS);
    return list(CORPUS, glob);
  }

  private static List<Path> list(Path folder, String glob) {
    try (DirectoryStream<Path> matches = Files.newDirectoryStream(folder, glob)) {
      List<Path> paths = new ArrayList<>();
      matches.forEach(paths::add);
      if (paths.isEmpty()) {
        throw new IllegalArgumentException("nothing in " + folder + " matches " + glob);
      }
      Collections.sort(paths);
      return paths;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
