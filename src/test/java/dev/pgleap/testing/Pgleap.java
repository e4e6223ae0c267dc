package dev.pgleap.testing;

import dev.pgleap.cli.Console;
import dev.pgleap.cli.Main;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs pgleap, with an empty home folder so that no file of the developer's plays a part. */
public final class Pgleap {
  public static final Path LAUNCHER = Fixtures.ROOT.resolve("bin/pgleap");

  private static final Path HOME = Scratch.folder();
  private static final Map<String, String> ENVIRONMENT =
      Map.of("HOME", HOME.toString(), "XDG_CACHE_HOME", HOME.resolve(".cache").toString());

  private Pgleap() {}

  /** Runs the command line inside this JVM, which is much quicker than a process. */
  public static Result run(Object... arguments) {
    return runWith(Map.of(), new byte[0], arguments);
  }

  /** Like {@link #run}, with more environment variables and with standard input. */
  public static Result runWith(Map<String, String> variables, byte[] stdin, Object... arguments) {
    List<String> words = Command.words(arguments);
    Map<String, String> environment = new HashMap<>(ENVIRONMENT);
    environment.putAll(variables);
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    Console console = new Console(new ByteArrayInputStream(stdin), stdout, stderr, environment);
    int exitCode = Main.run("pgleap", words, console);
    return new Result("pgleap " + words, exitCode, stdout.toByteArray(), stderr.toByteArray());
  }

  /** A real bin/pgleap process. */
  public static Command command(Object... arguments) {
    return isolated(Command.of(LAUNCHER, arguments));
  }

  /** A process on the tests' class path, for what depends on the real environment. */
  public static Command inNewJvm(Object... arguments) {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    return isolated(Command.of(java, "-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp"))
        .with(System.getProperty("java.class.path"), Main.class.getName(), arguments);
  }

  /** Prepares a command that starts a launcher in its own way, to run it on the tests' JVM. */
  public static Command isolated(Command command) {
    return command
        .withoutEnv("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
        .env(ENVIRONMENT)
        .env("JAVA_HOME", System.getProperty("java.home"));
  }
}
