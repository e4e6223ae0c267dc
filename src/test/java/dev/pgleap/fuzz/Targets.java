package dev.pgleap.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.testing.Fixtures;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the {@link FuzzTarget}s and their inputs. */
final class Targets {
  private static final List<Class<?>> CLASSES =
      List.of(
          ArchiveTargets.class,
          BackupTargets.class,
          CodecTargets.class,
          ConnectionTargets.class,
          SideFileTargets.class,
          TextTargets.class,
          ValueTargets.class);

  private static final Path FIXTURES = Fixtures.ROOT.resolve("fixtures");
  private static final Path SAVED = Fixtures.ROOT.resolve("src/test/resources/fuzz");

  private Targets() {}

  static SortedMap<String, Method> byName() {
    SortedMap<String, Method> targets = new TreeMap<>();
    CLASSES.stream()
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .filter(method -> method.isAnnotationPresent(FuzzTarget.class))
        .forEach(method -> targets.put(method.getName(), method));
    return targets;
  }

  /** A target's fixtures, examples and saved findings, by where each comes from. */
  static Map<String, byte[]> inputs(Method target) throws IOException {
    Map<String, byte[]> inputs = new LinkedHashMap<>();
    FuzzTarget seeds = target.getAnnotation(FuzzTarget.class);
    for (String glob : seeds.fixtures()) {
      Map<String, byte[]> matching = read(FIXTURES, glob);
      if (matching.isEmpty()) {
        throw new IllegalArgumentException("no fixture matches " + glob);
      }
      inputs.putAll(matching);
    }
    for (String example : seeds.examples()) {
      inputs.put('"' + example + '"', example.getBytes(UTF_8));
    }
    inputs.putAll(read(SAVED, target.getName() + "/*"));
    return inputs;
  }

  static void run(Method target, byte[] input, Path folder) throws Throwable {
    try {
      target.invoke(null, input, folder);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private static Map<String, byte[]> read(Path root, String glob) throws IOException {
    PathMatcher matcher = root.getFileSystem().getPathMatcher("glob:" + glob);
    Map<String, byte[]> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(path -> matcher.matches(root.relativize(path))).toList()) {
        contents.put(root.relativize(file).toString(), Files.readAllBytes(file));
      }
    }
    return contents;
  }
}
