package dev.pgleap.restore.adapt;

import dev.pgleap.db.SqlError;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that the server refused, on a connection that can go on. */
public record Refusal(String sql, SqlError error, JobConnection connection) {
  static final String INSUFFICIENT_PRIVILEGE = "42501";
  static final String NOT_SUPPORTED = "0A000";
  static final String INVALID_PARAMETER = "22023";

  boolean is(String... sqlStates) {
    return List.of(sqlStates).contains(error.sqlState());
  }

  /** The server's words, for people. */
  String reason(Toc toc) {
    return toc.encoding().display(error.primaryMessage());
  }

  /** Runs other SQL, and tells whether that worked. */
  boolean yieldsTo(String other) throws IOException {
    return attempt(other) == null;
  }

  /** Runs other SQL without spoiling an open transaction; null if it worked. */
  @Nullable Refusal attempt(String other) throws IOException {
    try {
      if (connection.inTransaction()) {
        connection.atomically(() -> connection.execute(other));
      } else {
        connection.execute(other);
      }
      return null;
    } catch (SqlError e) {
      return new Refusal(other, e, connection);
    }
  }
}
