package dev.pgleap.db;

import dev.pgleap.api.PgleapException;

/**
 * The server refused a statement, and the session is still usable. The message is libpq's text for
 * people: {@code ERROR: ...} and any further lines, each ending in a line feed.
 */
public final class SqlError extends PgleapException {
  private static final long serialVersionUID = 1;

  private final String sqlState;

  public SqlError(String libpqText, String sqlState) {
    super(libpqText, null);
    this.sqlState = sqlState;
  }

  public String sqlState() {
    return sqlState;
  }
}
