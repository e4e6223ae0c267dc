package dev.pgleap.restore.database;

import dev.pgleap.db.SqlError;
import dev.pgleap.io.ByteRuns;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.rows.Statements;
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
  private long rows;
  private boolean whole = true;

  interface ErrorHandler {
    void report(SqlError error, String sql) throws IOException;
  }

  InsertLoader(RestoreContext context, JobConnection connection, ErrorHandler errors) {
    this.context = context;
    this.connection = connection;
    this.errors = errors;
  }

  void load(TocEntry data) throws IOException {
    long start = System.nanoTime();
    try (ByteRuns text = context.data().rows(data)) {
      Statements statements = new Statements(text, context.plan().toc());
      connection.atomically(
          () -> {
            if (!context.plan().settings().transactions().explicit()) {
              // As if each statement committed.
              connection.execute("SET CONSTRAINTS ALL IMMEDIATE");
            }
            for (String statement; (statement = statements.next()) != null; ) {
              add(statement);
            }
            sendGroup();
          });
      context.tables().loaded(data, statements.bytesRead());
      context.report().loaded(connection, data, rows, whole, start);
    }
  }

  private void add(String statement) throws IOException {
    group.add(statement);
    groupBytes += statement.length();
    if (groupBytes >= GROUP_BYTES) {
      sendGroup();
    }
  }

  private void sendGroup() throws IOException {
    try {
      insert(String.join("\n", group));
    } catch (SqlError somewhere) {
      for (String sql : group) {
        try {
          insert(sql);
        } catch (SqlError e) {
          whole = false;
          errors.report(e, sql);
        }
      }
    }
    group.clear();
    groupBytes = 0;
  }

  private void insert(String sql) throws IOException {
    connection.atomically(() -> rows += connection.session().insert(sql));
  }
}
