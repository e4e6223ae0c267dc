package dev.pgleap.progress;

import java.io.IOException;

/** A piece of an operation, to be run on a thread, in a transaction or under a clock. */
@FunctionalInterface
public interface Work {
  void run() throws IOException;
}
