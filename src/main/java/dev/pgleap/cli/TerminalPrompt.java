package dev.pgleap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.ConnectionOptions.PasswordPrompt;
import dev.pgleap.api.PgleapException;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;

/**
 * Asks for a password on the controlling terminal. {@link System#console} will not do, because it
 * is absent once standard input is the archive or standard output is redirected.
 */
record TerminalPrompt(boolean archiveOnStandardInput) implements PasswordPrompt {
  private static final File TERMINAL = new File("/dev/tty");
  private static final String PROMPT = "Password: ";

  @Override
  public String read() throws IOException {
    Optional<String> modes = stty("-g");
    if (modes.isEmpty()) {
      return readWithoutTerminal();
    }
    // Ctrl-C at the prompt must not leave the terminal without echo.
    Thread restore = new Thread(() -> stty(modes.get()));
    Runtime.getRuntime().addShutdownHook(restore);
    try (InputStream in = new FileInputStream(TERMINAL);
        OutputStream out = new FileOutputStream(TERMINAL)) {
      stty("-echo");
      out.write(PROMPT.getBytes(UTF_8));
      String password = readLine(in);
      out.write('\n');
      return password;
    } finally {
      stty(modes.get());
      Runtime.getRuntime().removeShutdownHook(restore);
    }
  }

  /** Scripts pipe a password to libpq's tools, which read it when there is no terminal. */
  @SuppressWarnings("SystemConsoleNull") // It is null up to Java 21, and again from 25.
  private String readWithoutTerminal() throws IOException {
    if (archiveOnStandardInput) {
      throw new PgleapException(
          "cannot ask for a password: there is no terminal, and standard input is the archive",
          "put the password in ~/.pgpass or PGPASSWORD");
    }
    java.io.Console console = System.console();
    if (console != null) {
      char[] typed = console.readPassword(PROMPT);
      return typed == null ? "" : new String(typed);
    }
    System.err.println(PROMPT);
    return readLine(System.in);
  }

  private static String readLine(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
      line.write(next);
    }
    return line.toString(UTF_8).replaceFirst("\r$", "");
  }

  /** Returns stty's output, or nothing if there is no terminal or no stty. */
  private static Optional<String> stty(String argument) {
    try {
      Process stty =
          new ProcessBuilder("stty", argument)
              .redirectInput(TERMINAL)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      String output = new String(stty.getInputStream().readAllBytes(), UTF_8).strip();
      return stty.onExit().join().exitValue() == 0 ? Optional.of(output) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
