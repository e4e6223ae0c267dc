package dev.pgleap.format;

import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Bundled dumps of a database that is small enough to damage at every byte, and yet has rows, an
 * empty table and large objects. They are named {@code CODEC.HOW}, as in {@code lz4.piped}.
 */
public final class TinyArchives {
  private TinyArchives() {}

  /** Each format and codec. */
  public static Stream<String> names() {
    Stream<String> byCodec =
        Stream.of("none", "gzip", "lz4", "zstd")
            .flatMap(codec -> Stream.of(codec + ".file", codec + ".piped", codec + ".dir"));
    return Stream.concat(byCodec, Stream.of("gzip.redirected", "none.tar", "none.inserts"));
  }

  public static Path get(String name) {
    return Fixtures.ROOT.resolve("fixtures/tiny").resolve(name);
  }

  /** A copy that a test may damage. */
  public static Path copy(String name, Path folder) throws IOException {
    Path copy = Files.copy(get(name), folder.resolve(name));
    for (Path member : Files.isDirectory(copy) ? files(get(name)) : List.<Path>of()) {
      Files.copy(member, copy.resolve(member.getFileName()));
    }
    return copy;
  }

  /** The archive itself, or the files of a directory archive. */
  public static List<Path> files(Path archive) throws IOException {
    try (Stream<Path> all = Files.walk(archive)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
