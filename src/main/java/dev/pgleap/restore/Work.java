package dev.pgleap.restore;

import java.io.IOException;

/** A piece of a restore, to be wrapped in a transaction or a measurement. */
@FunctionalInterface
public interface Work {
  void run() throws IOException;
}
