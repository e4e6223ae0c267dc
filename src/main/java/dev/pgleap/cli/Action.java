package dev.pgleap.cli;

import dev.pgleap.api.Message;
import java.io.IOException;
import java.util.List;

/** A command whose options have been filled in. {@link Main} reports what it throws. */
interface Action {
  /** Returns the exit code. */
  int run(Console console) throws IOException;

  /** The options that no annotation declares. */
  default List<OptionSyntax> moreOptions() {
    return List.of();
  }

  /** The exit code for a failure, a mistake in the arguments, or a signal. */
  default int failureCode() {
    return 1;
  }

  /** Whether a broken pipe can only mean that the reader of our output has left. */
  default boolean writesToStdout() {
    return true;
  }

  /** Runs once the error that {@link #run} threw has been reported. */
  default void failed(Message error, Console console) throws IOException {}

  /** Runs after any error has been reported. */
  default void afterwards(Console console) throws IOException {}

  /** Runs once the exit code is known, which only a failure here can still change. */
  default void ended(int exitCode) throws IOException {}
}
