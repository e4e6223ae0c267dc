package dev.pgleap.format.plain.entries;

import org.jspecify.annotations.Nullable;

/** Follows what a script opens, and so has to close before it ends. */
final class Completeness {
  static final String DUMP = "PostgreSQL database dump";
  static final String CLUSTER_DUMP = "PostgreSQL database cluster dump";

  boolean restricted;
  boolean inTransaction;
  private int openDumps;
  private boolean inCluster;
  private boolean closed;
  private boolean hasClosingLines = true;

  /** Releases before 8.0 label entries like this, and write no closing line. */
  static boolean isFromBefore8(String comment) {
    return comment.contains("TOC ")
        && comment.matches("(Data for )?TOC (Entry ID|entry) \\d+ \\(OID \\d+\\).*");
  }

  void take(String comment) {
    switch (comment) {
      case DUMP -> openDumps++;
      case DUMP + " complete" -> {
        openDumps = Math.max(0, openDumps - 1);
        closed = true;
      }
      case CLUSTER_DUMP -> inCluster = true;
      case CLUSTER_DUMP + " complete" -> inCluster = false;
      default -> hasClosingLines &= !isFromBefore8(comment);
    }
  }

  /** What is missing if the script ends here, as a clause. */
  @Nullable String lack() {
    if (hasClosingLines && (openDumps > 0 || inCluster)) {
      return "it lacks its closing line, \"-- %s complete\""
          .formatted(inCluster ? CLUSTER_DUMP : DUMP);
    } else if (inTransaction) {
      return "its last BEGIN has no COMMIT";
    }
    // Where comments show that the dump is whole, someone may have taken this line out.
    return restricted && !closed ? "it lacks its closing \\unrestrict" : null;
  }
}
