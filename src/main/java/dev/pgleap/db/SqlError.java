package dev.pgleap.db;

import dev.pgleap.api.PgleapException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The server refused a statement, and the session is still usable. The message is libpq's text for
 * people: {@code ERROR: ...} and any further lines, each ending in a line feed.
 */
public final class SqlError extends PgleapException {
  /** The SQLSTATE of a missing role or large object, among others. */
  public static final String UNDEFINED_OBJECT = "42704";

  private static final long serialVersionUID = 1;

  /** As in {@code CONTEXT: COPY orders, line 51}, also where "line" is translated. */
  private static final Pattern COPY_LINE =
      Pattern.compile("(?m)^((?:CONTEXT:  )?COPY .*?, \\D+ )(\\d{1,18})");

  private final String sqlState;

  public SqlError(String libpqText, String sqlState) {
    super(libpqText, null);
    this.sqlState = sqlState;
  }

  public String sqlState() {
    return sqlState;
  }

  /** The same refusal of a COPY, with its line counted from that many lines earlier. */
  public SqlError afterCopyLines(long earlier) {
    String text =
        COPY_LINE
            .matcher(String.valueOf(getMessage()))
            .replaceFirst(line -> "$1" + (earlier + Long.parseLong(line.group(2))));
    return new SqlError(text, sqlState);
  }

  /** The server's words behind a problem, as a failure that no caller carries on from. */
  public PgleapException fatal(String problem, @Nullable String hint) {
    return new PgleapException(problem + ": " + String.valueOf(getMessage()).strip(), hint, this);
  }
}
