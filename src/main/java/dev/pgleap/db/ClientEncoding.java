package dev.pgleap.db;

import dev.pgleap.sql.Encoding;
import java.io.IOException;

/**
 * Gives a new session the archive's encoding, and an empty search path. The encoding stays out of
 * the start-up packet, where one that the database cannot convert would fail the login.
 */
final class ClientEncoding {
  private static final String NO_CONVERSION = "0A000";

  private ClientEncoding() {}

  /**
   * Sets both in one round trip.
   *
   * @param optional whether to pass bytes unconverted if the server has no conversion
   */
  static void set(Session session, Encoding encoding, boolean optional) throws IOException {
    try {
      session.execute(
          "SET client_encoding = "
              + SavedSessionState.literal(encoding.name())
              + "; SELECT pg_catalog.set_config('search_path', '', false)");
    } catch (SqlError e) {
      if (!optional || !e.sqlState().equals(NO_CONVERSION)) {
        throw e.fatal(
            "the database cannot take text in the archive's encoding, " + encoding.name(),
            "restore into a database in that encoding or in UTF8, or let -C create one");
      }
      set(session, Encoding.SQL_ASCII, false);
    }
  }
}
