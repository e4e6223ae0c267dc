package dev.pgleap.rows;

import dev.pgleap.io.ByteRuns;
import dev.pgleap.io.RunsStream;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Cuts data that is stored as SQL into statements, at semicolons outside quotes. Unlike {@link
 * InsertScanner} it leaves judging them to the server.
 */
public final class Statements {
  private final RunsStream text;
  private final QuoteTracker quotes;

  public Statements(ByteRuns data, Toc toc) {
    text = new RunsStream(data);
    quotes = new QuoteTracker(toc.encoding(), toc.standardStrings());
  }

  /** The next statement as a raw string, or null at the end. */
  public @Nullable String next() throws IOException {
    StringBuilder statement = new StringBuilder();
    for (int current; (current = text.read()) >= 0; ) {
      if (current != '\n' || !statement.isEmpty()) {
        statement.append((char) current);
      }
      if (quotes.takeUnquoted(current) && current == ';') {
        break;
      }
    }
    String sql = statement.toString();
    return sql.isBlank() ? null : sql;
  }

  public long bytesRead() {
    return text.bytesRead();
  }
}
