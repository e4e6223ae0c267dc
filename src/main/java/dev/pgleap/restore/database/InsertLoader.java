package dev.pgleap.restore.database;

import dev.pgleap.db.SqlError;
import dev.pgleap.restore.DataReader;
import dev.pgleap.restore.session.Link;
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

  private final Run run;
  private final Link link;
  private final ErrorHandler errors;
  private final List<String> group = new ArrayList<>();
  private int groupBytes;

  interface ErrorHandler {
    void report(SqlError error, String sql) throws IOException;
  }

  InsertLoader(Run run, Link link, ErrorHandler errors) {
    this.run = run;
    this.link = link;
    this.errors = errors;
  }

  void load(TocEntry data) throws IOException {
    try (DataReader reader = new DataReader(run.data().rows(data))) {
      link.atomically(
          () -> {
            if (!run.plan().explicitTransactions()) {
              link.execute("SET CONSTRAINTS ALL IMMEDIATE"); // As if each statement committed.
            }
            split(reader);
            sendGroup();
          });
      run.tables().loaded(data, reader.bytesRead());
    }
  }

  /** Cuts the data into statements, at semicolons outside quotes. */
  private void split(DataReader reader) throws IOException {
    Toc toc = run.plan().toc();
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
      link.atomically(() -> link.execute(String.join("\n", group)));
    } catch (SqlError somewhere) {
      for (String sql : group) {
        try {
          link.atomically(() -> link.execute(sql));
        } catch (SqlError e) {
          errors.report(e, sql);
        }
      }
    }
    group.clear();
    groupBytes = 0;
  }
}
