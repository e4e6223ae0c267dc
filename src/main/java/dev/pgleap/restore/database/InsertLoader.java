package dev.pgleap.restore.database;

import dev.pgleap.db.SqlError;
import dev.pgleap.restore.DataReader;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.sql.QuoteTracker;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads INSERT-style data. A table is one transaction, so that damage found at its end commits
 * nothing; still, as in pg_restore, a statement that fails costs only its own rows.
 */
final class InsertLoader {
  private static final int GROUP_BYTES = 64 * 1024;

  private final RestoreContext context;
  private final JobConnection connection;
  private final ErrorHandler errors;
  private final List<String> group = new ArrayList<>();
  private int groupBytes;

  interface ErrorHandler {
    void report(SqlError error, String sql) throws IOException;
  }

  InsertLoader(RestoreContext context, JobConnection connection, ErrorHandler errors) {
    this.context = context;
    this.connection = connection;
    this.errors = errors;
  }

  void load(TocEntry data) throws IOException {
    try (DataReader reader = new DataReader(context.data().rows(data))) {
      connection.atomically(
          () -> {
            if (!context.plan().settings().transactions().explicit()) {
              connection.execute(
                  "SET CONSTRAINTS ALL IMMEDIATE"); // As if each statement committed.
            }
            split(reader);
            sendGroup();
          });
      context.tables().loaded(data, reader.bytesRead());
    }
  }

  /** Cuts the data into statements, at semicolons outside quotes. */
  private void split(DataReader reader) throws IOException {
    Toc toc = context.plan().toc();
    QuoteTracker quotes = new QuoteTracker(toc.encoding(), toc.standardStrings());
    StringBuilder statement = new StringBuilder();
    byte[] buffer = new byte[GROUP_BYTES];

    for (int length; (length = reader.fill(buffer, 0, buffer.length)) > 0; ) {
      for (int at = 0; at < length; at++) {
        char c = (char) (buffer[at] & 0xff);
        if (c != '\n' || !statement.isEmpty()) {
          statement.append(c);
        }
        if (quotes.takeUnquoted(c) && c == ';') {
          add(statement);
        }
      }
    }
    if (!statement.toString().isBlank()) {
      add(statement);
    }
  }

  private void add(StringBuilder statement) throws IOException {
    group.add(statement.toString());
    groupBytes += statement.length();
    statement.setLength(0);
    if (groupBytes >= GROUP_BYTES) {
      sendGroup();
    }
  }

  private void sendGroup() throws IOException {
    try {
      connection.atomically(() -> connection.execute(String.join("\n", group)));
    } catch (SqlError somewhere) {
      for (String sql : group) {
        try {
          connection.atomically(() -> connection.execute(sql));
        } catch (SqlError e) {
          errors.report(e, sql);
        }
      }
    }
    group.clear();
    groupBytes = 0;
  }
}
