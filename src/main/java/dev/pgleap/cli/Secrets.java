package dev.pgleap.cli;

/** Keeps passwords out of messages that repeat an argument. */
final class Secrets {
  private Secrets() {}

  /** Whether an operand looks like part of a connection string that lost its -d or its quotes. */
  static boolean isConnectionString(String operand) {
    return operand.matches("(?is)(jdbc:)?postgres(ql)?://.*|(.*\\s)?(ssl)?password\\s*=.*");
  }

  /** The operand, cut short if the rest may be secret. */
  static String shown(String operand) {
    return operand.replaceFirst("(?is)(://|password\\s*=).*", "$1...");
  }
}
