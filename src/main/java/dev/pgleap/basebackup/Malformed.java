package dev.pgleap.basebackup;

import dev.pgleap.api.PgleapException;

/** What a parser found wrong. Its caller knows the backup and the file. */
final class Malformed extends PgleapException {
  private static final long serialVersionUID = 1;

  Malformed(String problem) {
    super(problem, null);
  }

  static void unless(boolean sound, String problem) throws Malformed {
    if (!sound) {
      throw new Malformed(problem);
    }
  }

  String problem() {
    return String.valueOf(getMessage());
  }
}
