package dev.pgleap.archive;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Scratch;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Dumps of a database that is small enough to damage at every byte, and yet has rows, an empty
 * table and large objects. They are named {@code CODEC.HOW}, as in {@code lz4.piped}.
 */
public final class TinyArchives {
  private static final Path FOLDER = Scratch.folder();
  private static final Map<String, Path> MADE = new HashMap<>();
  private static final Database DATABASE =
      Server.shared()
          .newDatabase()
          .execute(
              """
              CREATE TABLE apples AS
                  SELECT n AS id, 'it''s; no.' || E'\\n' || n AS note FROM generate_series(1, 12) n;
              CREATE TABLE bare (id int);
              CREATE TABLE cherries AS SELECT n AS id FROM generate_series(101, 105) n;
              SELECT lo_from_bytea(7001, 'first object'), lo_create(7002),
                     lo_from_bytea(3111222333, 'last object');
              """);

  private TinyArchives() {}

  /** Each format and codec. */
  public static Stream<String> names() {
    Stream<String> byCodec =
        Stream.of("none", "gzip", "lz4", "zstd")
            .flatMap(codec -> Stream.of(codec + ".file", codec + ".piped", codec + ".dir"));
    return Stream.concat(byCodec, Stream.of("gzip.redirected", "none.tar", "none.inserts"));
  }

  public static synchronized Path get(String name) {
    return MADE.computeIfAbsent(name, TinyArchives::dump);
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

  private static Path dump(String name) {
    Path target = FOLDER.resolve(name);
    String codec = "--compress=" + name.substring(0, name.indexOf('.'));
    return switch (name.substring(name.indexOf('.') + 1)) {
      case "file" -> DATABASE.dump(target, codec);
      case "piped" -> DATABASE.dumpPiped(target, codec);
      case "redirected" -> DATABASE.dumpRedirected(target, codec);
      case "inserts" -> DATABASE.dump(target, codec, "-Fd", "--inserts");
      case "dir" -> DATABASE.dump(target, codec, "-Fd");
      case "tar" -> DATABASE.dump(target, "-Ft");
      default -> throw new IllegalArgumentException(name);
    };
  }
}
