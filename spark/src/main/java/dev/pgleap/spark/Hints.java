package dev.pgleap.spark;

import dev.pgleap.api.PgleapException;
import java.io.IOException;

/** Spark shows only a failure's message, so the next step goes into that. */
final class Hints {
  private Hints() {}

  static String withHint(IOException failure) {
    String hint = failure instanceof PgleapException ours ? ours.hint().orElse("") : "";
    return failure.getMessage() + (hint.isEmpty() ? "" : "; " + hint);
  }
}
