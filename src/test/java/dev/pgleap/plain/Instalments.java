package dev.pgleap.plain;

import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.util.Map;

/** Restores from a pipe with so little room for data that a small dump takes many instalments. */
final class Instalments {
  private static final String PROPERTY = "pgleap.instalment";

  private Instalments() {}

  static Result restore(int bytes, byte[] dump, Object... arguments) {
    System.setProperty(PROPERTY, Integer.toString(bytes));
    try {
      return Pgleap.runWith(Map.of(), dump, arguments);
    } finally {
      System.clearProperty(PROPERTY);
    }
  }
}
