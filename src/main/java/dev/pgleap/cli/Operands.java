package dev.pgleap.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a command's operands, and keeps passwords and signatures out of the complaints. */
final class Operands {
  private Operands() {}

  /** The only operand, or null if there is none. */
  static @Nullable String atMostOne(List<String> operands) throws UsageException {
    if (operands.size() > 1) {
      throw new UsageException(
          "too many command-line arguments (first is \"" + shown(operands.get(1)) + "\")");
    }
    return operands.isEmpty() ? null : operands.get(0);
  }

  /** Refuses what looks like part of a connection string that lost its -d or its quotes. */
  static void refuseConnectionString(String operand) throws UsageException {
    if (operand.matches("(?is)(jdbc:)?postgres(ql)?://.*|(.*\\s)?(ssl)?password\\s*=.*")) {
      throw new UsageException(
          '"' + shown(operand) + "\" is no archive; give a connection string to -d, in quotes");
    }
  }

  /** The operand, cut short if the rest may be secret. */
  private static String shown(String operand) {
    return operand.replaceFirst("(?is)(://|password\\s*=).*", "$1...");
  }
}
