package dev.pgleap.fuzz;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.pgleap.api.PgleapException;
import java.io.IOException;

/** A result, or else the error with which pgleap refused the input. */
record Outcome<T>(T result, PgleapException refusal) {
  interface Work<T> {
    T run() throws IOException;
  }

  /** Lets any failure through that is not one of pgleap's own errors. */
  static <T> Outcome<T> of(Work<T> work) throws IOException {
    try {
      return new Outcome<>(work.run(), null);
    } catch (PgleapException refusal) {
      assertFalse(refusal.getMessage().isBlank(), "an error gives no cause");
      return new Outcome<>(null, refusal);
    }
  }

  boolean succeeded() {
    return refusal == null;
  }

  /** The result, where a refusal is a finding. */
  T required() throws PgleapException {
    if (refusal != null) {
      throw refusal;
    }
    return result;
  }
}
