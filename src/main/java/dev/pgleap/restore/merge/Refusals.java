package dev.pgleap.restore.merge;

import dev.pgleap.api.Finding;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.restore.session.ErrorCauses;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts the server's refusals of a merge into words. */
final class Refusals {
  private Refusals() {}

  /** Without a hint, gives the next step that fits the error in a merge. */
  static PgleapException of(SqlError error, String problem, @Nullable String hint) {
    // The server quotes our own SQL there, which says nothing to the user.
    String words = String.valueOf(error.getMessage()).replaceAll("(?m)^LINE \\d+: .*\n *\\^\n", "");
    String text = problem + ": " + words.strip();
    String next = hint == null ? hintFor(error) : hint;
    Cause cause = ErrorCauses.of(null, error);
    Finding finding =
        new Finding(Finding.Kind.ERROR, cause.code(), text, next, null, error.sqlState(), null);
    return new KnownFailure(text, next, error, List.of(finding));
  }

  private static @Nullable String hintFor(SqlError error) {
    return switch (error.sqlState()) {
      case "23503" ->
          "merge the table that is referred to as well, with another -t, or leave the rows out with"
              + " --where or --exclude-table-data";
      case "23505", "23P01" ->
          "a live row has taken that value: change it, or leave the archived row out with --where";
      case "23502" -> "give a newer NOT NULL column a default, or leave the rows out with --where";
      case "23514" ->
          "the live table's checks or partitions no longer admit the row: change them, or leave it"
              + " out with --where";
      case "42501" ->
          "merge as the tables' owner or a superuser; TEMPORARY on the database is needed too";
      case "25006" -> "connect to the primary server, with default_transaction_read_only off";
      case "55P03", "40P01" -> "try again when no long transaction writes to the tables";
      default -> null;
    };
  }
}
