package dev.pgleap.cli;

import dev.pgleap.api.IncompleteRestoreException;
import dev.pgleap.api.Message;
import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The command line's entry: picks the command, and turns failures into messages and exit codes. */
public final class Main {
  static final String PG_RESTORE = "pg_restore";
  private static final String PG_COMBINEBACKUP = "pg_combinebackup";
  private static final int FAILED = 1;

  /** What a shell reports for a program that SIGPIPE ended, as it does pg_restore. */
  private static final int BROKEN_PIPE = 141;

  private final Console console;
  private String helpCommand;
  private @Nullable Action action;
  private int failureCode = FAILED;
  private boolean wantsHelp;
  private boolean wantsVersion;

  private Main(String program, Console console) {
    this.console = console;
    console.setProgram(program);
    helpCommand = program;
  }

  public static void main(String[] args) {
    String program = System.getProperty("pgleap.program", "pgleap");
    int exitCode = run(program, List.of(args), Console.ofProcess());
    // From Java 21, exit() searches every jar for a logger.
    if (exitCode != 0 || anotherThreadKeepsTheJvm()) {
      System.exit(exitCode);
    }
  }

  private static boolean anotherThreadKeepsTheJvm() {
    Thread[] threads = new Thread[Thread.activeCount() + 1];
    int count = Thread.enumerate(threads);
    return count == threads.length
        || Arrays.stream(threads, 0, count).filter(thread -> !thread.isDaemon()).count() > 1;
  }

  /** Runs one command line and returns its exit code. */
  public static int run(String programName, List<String> args, Console console) {
    Main main = new Main(programName, console);
    int exitCode = FAILED;
    try {
      exitCode = main.runAndReport(args);
      return exitCode;
    } finally {
      console.interruption().runEnded(exitCode == 0);
    }
  }

  private int runAndReport(List<String> args) {
    int exitCode;
    Throwable failure = null;
    try {
      exitCode = dispatch(args);
    } catch (IOException | RuntimeException | OutOfMemoryError | LinkageError e) {
      failure = e;
      exitCode = report(e);
    }
    console.setStatus(List.of());
    try {
      if (action != null) {
        if (failure != null) {
          action.failed(messageFor(failure), console);
        }
        action.afterwards(console);
        action.ended(exitCode);
      }
    } catch (IOException e) {
      exitCode = report(e);
    }
    return exitCode;
  }

  private int dispatch(List<String> args) throws IOException {
    boolean combining = console.program().equals(PG_COMBINEBACKUP);
    boolean dropIn = combining || console.program().equals(PG_RESTORE);
    Action subcommand = dropIn || args.isEmpty() ? null : Commands.subcommand(args.get(0));
    Action chosen =
        combining ? new CombineCommand() : subcommand == null ? new RestoreCommand() : subcommand;
    String name = combining ? "combine" : subcommand == null ? "pgleap" : args.get(0);
    if (subcommand != null) {
      helpCommand += " " + name;
      failureCode = subcommand.failureCode();
      console.interruption().setFailureCode(failureCode);
    }
    parse(chosen, name, args.subList(subcommand == null ? 0 : 1, args.size()));
    if (wantsHelp) {
      console.print(Commands.help(name, !dropIn, helpCommand));
      return 0;
    }
    if (wantsVersion) {
      String version =
          "pgleap "
              + Objects.requireNonNullElse(
                  Main.class.getPackage().getImplementationVersion(), "dev");
      // Deploy tools compare the number on this line with their server's.
      console.print(
          (dropIn ? console.program() + " (PostgreSQL) 18.6 (" + version + ")" : version) + '\n');
      return 0;
    }
    action = chosen;
    return chosen.run(console);
  }

  private void parse(Action command, String name, List<String> arguments) throws UsageException {
    AnnotatedOptions declared = new AnnotatedOptions(command);
    List<OptionSyntax> options = new ArrayList<>(declared.options());
    options.addAll(
        Commands.addedOptions(command, () -> wantsHelp = true, () -> wantsVersion = true));
    declared.operands().addAll(Getopt.parse(options, ReleasedOptions.ranks(name), arguments));
  }

  private int report(Throwable failure) {
    if (action != null && action.writesToStdout() && isBrokenPipe(failure)) {
      return BROKEN_PIPE;
    }
    console.report(messageFor(failure));
    return failureCode;
  }

  private Message messageFor(Throwable failure) {
    String text = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    if (failure instanceof UncheckedIOException wrapper && wrapper.getCause() != null) {
      return messageFor(wrapper.getCause());
    }
    if (failure instanceof UsageException usage) {
      return new Message(
          usage.fromGetopt() ? Message.Level.NOTE : Message.Level.ERROR,
          text,
          "Try \"" + helpCommand + " --help\" for more information.");
    }
    if (failure instanceof IncompleteRestoreException) {
      return Message.warning(text, null);
    }
    if (failure instanceof PgleapException known) {
      return Message.error(text, known.hint().orElse(null));
    }
    if (failure instanceof OutOfMemoryError) {
      return Message.error(
          "out of memory: the table of contents and each SQL statement must fit the Java heap",
          "give it more, for example with JAVA_OPTS=-Xmx4g");
    }
    if (failure instanceof IOException || failure instanceof InvalidPathException) {
      return Message.error(text, null);
    }
    StackTraceElement[] trace = failure.getStackTrace();
    return Message.error(
        "internal error: " + failure + (trace.length == 0 ? "" : " at " + trace[0]),
        "please report this, with the command that you ran");
  }

  /** Whoever read our output has had enough, which is no news to them. */
  private static boolean isBrokenPipe(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? "Broken pipe".equals(failure.getMessage()) : isBrokenPipe(cause);
  }
}
