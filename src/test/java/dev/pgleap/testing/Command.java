package dev.pgleap.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Builds and runs one process. It never sees the developer's own {@code PG*} variables. An argument
 * may be any object; a list or an array stands for its elements.
 */
public final class Command {
  private final ProcessBuilder builder = new ProcessBuilder(new ArrayList<>());
  private byte[] input = new byte[0];
  private Duration timeout = Duration.ofMinutes(3);

  private Command() {
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
  }

  public static Command of(Object... words) {
    return new Command().with(words);
  }

  /** Runs a bash script, which gets the arguments as {@code $1}, {@code $2} and so on. */
  public static Command bash(String script, Object... arguments) {
    return of("bash", "-euo", "pipefail", "-c", script, "bash").with(arguments);
  }

  public Command with(Object... arguments) {
    builder.command().addAll(words(arguments));
    return this;
  }

  public Command env(String name, Object value) {
    builder.environment().put(name, value.toString());
    return this;
  }

  public Command env(Map<String, String> variables) {
    builder.environment().putAll(variables);
    return this;
  }

  public Command withoutEnv(String... names) {
    builder.environment().keySet().removeAll(List.of(names));
    return this;
  }

  public Command directory(Path directory) {
    builder.directory(directory.toFile());
    return this;
  }

  /** Feeds standard input through a pipe. */
  public Command stdin(byte[] bytes) {
    input = bytes;
    return this;
  }

  /** The shell's {@code < file}, which can seek. */
  public Command stdinFrom(Path file) {
    builder.redirectInput(file.toFile());
    return this;
  }

  /** The shell's {@code > file}. */
  public Command stdoutTo(Path file) {
    builder.redirectOutput(file.toFile());
    return this;
  }

  public Command timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  public Result run() {
    return start().await();
  }

  public Running start() {
    try {
      return new Running(String.join(" ", builder.command()), builder.start(), input, timeout);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> words(Object... arguments) {
    List<String> words = new ArrayList<>();
    for (Object argument : arguments) {
      if (argument instanceof List<?> list) {
        words.addAll(words(list.toArray()));
      } else if (argument instanceof Object[] array) {
        words.addAll(words(array));
      } else {
        words.add(argument.toString());
      }
    }
    return words;
  }
}
