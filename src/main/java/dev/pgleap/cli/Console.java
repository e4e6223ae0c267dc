package dev.pgleap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The streams and environment of one run, and the form of its messages. Thread-safe. */
public final class Console implements MessageListener {
  private static final String ESCAPE = "\u001b[";
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n\t]]");

  private final InputStream stdin;
  private final OutputStream stdout;
  private final PrintStream stderr;
  private final Map<String, String> environment;
  private final boolean ownsProcess;
  private final Interruption interruption;
  private String program = "pgleap";
  private boolean verbose;
  private List<String> status = List.of();

  /** A console for a run inside another program, such as a test. */
  public Console(
      InputStream stdin,
      OutputStream stdout,
      OutputStream stderr,
      Map<String, String> environment) {
    this(stdin, stdout, stderr, environment, false);
  }

  private Console(
      InputStream stdin,
      OutputStream stdout,
      OutputStream stderr,
      Map<String, String> environment,
      boolean ownsProcess) {
    this.stdin = stdin;
    this.stdout = stdout;
    this.stderr = new PrintStream(stderr, true, UTF_8);
    this.environment = environment;
    this.ownsProcess = ownsProcess;
    interruption = new Interruption(ownsProcess);
  }

  /** Not System.out, which would swallow a full disk. */
  static Console ofProcess() {
    return new Console(
        System.in,
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        System.getenv(),
        true);
  }

  InputStream stdin() {
    return stdin;
  }

  /** Unbuffered, and not to be closed. */
  OutputStream stdout() {
    return stdout;
  }

  Map<String, String> environment() {
    return environment;
  }

  /** Whether standard input and signals are the process's own. */
  boolean ownsProcess() {
    return ownsProcess;
  }

  /** Java has no isatty, so the launcher sets a property. */
  boolean stderrIsTerminal() {
    return ownsProcess && Boolean.getBoolean("pgleap.terminal");
  }

  Interruption interruption() {
    return interruption;
  }

  synchronized String program() {
    return program;
  }

  synchronized void setProgram(String name) {
    program = name;
  }

  synchronized void setVerbose(boolean on) {
    verbose = on;
  }

  /** Writes text for people to standard output, with control characters made harmless. */
  void print(String text) throws IOException {
    setStatus(List.of());
    stdout.write(harmless(text).getBytes(UTF_8));
    stdout.flush();
  }

  @Override
  public synchronized void report(Message message) {
    if (message.level() == Message.Level.VERBOSE && !verbose) {
      return;
    }
    String label =
        switch (message.level()) {
          case VERBOSE, NOTE -> "";
          case WARNING -> "warning: ";
          case ERROR -> "error: ";
        };
    printToStderr(program + ": " + label + message.text());
    if (message.hint() != null) {
      printToStderr(program + ": hint: " + message.hint());
    }
  }

  /** One line on standard error, with no prefix. */
  synchronized void printToStderr(String line) {
    stderr.print(erasure() + harmless(line) + '\n' + drawing());
  }

  /** Replaces the lines that stay at the foot of a terminal, below all messages. */
  synchronized void setStatus(List<String> lines) {
    String erasure = erasure();
    status = lines;
    stderr.print(erasure + drawing());
  }

  /** Names come from archives, and must not be able to send escape sequences to a terminal. */
  static String harmless(String text) {
    return CONTROL.matcher(text).replaceAll(c -> "\\\\x%02x".formatted((int) c.group().charAt(0)));
  }

  private String erasure() {
    return status.isEmpty() ? "" : ESCAPE + status.size() + "A" + ESCAPE + "J";
  }

  /** Wrapping is off meanwhile, so that the lines are as many as the erasure expects. */
  private String drawing() {
    StringBuilder text = new StringBuilder();
    for (String line : status) {
      text.append(ESCAPE + "?7l").append(harmless(line.replace('\n', ' ')));
      text.append(ESCAPE + "?7h\n");
    }
    return text.toString();
  }
}
