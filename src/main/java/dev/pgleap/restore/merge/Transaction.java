package dev.pgleap.restore.merge;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.SessionSetup;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * A merge's one transaction. Its settings and temporary tables end with it, as a pooler requires.
 */
final class Transaction {
  private static final int FIRST_FOR_MERGING = 10_00_00;

  /** Joins of millions of keys would spill in many batches under the default. */
  private static final String MORE_MEMORY =
      """
      SELECT pg_catalog.set_config('work_mem', '64MB', true)
      WHERE pg_catalog.pg_size_bytes(pg_catalog.current_setting('work_mem')) < 64 * 1024 * 1024
      """;

  private final JobConnection connection;
  private final Toc toc;

  Transaction(JobConnection connection, Plan plan) throws IOException {
    this.connection = connection;
    toc = plan.toc();
    int version = connection.session().serverVersion();
    if (version < FIRST_FOR_MERGING) {
      throw new PgleapException(
          "--merge needs a server of PostgreSQL 10 or later",
          "read the rows with pgleap extract, or restore the table into another database");
    }
    connection.begin();
    StringBuilder setup = new StringBuilder("SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\n");
    for (String sql : SessionSetup.statements(plan, version)) {
      if (sql.startsWith("SET ")) {
        setup.append("SET LOCAL ").append(sql.substring("SET ".length()));
      }
    }
    setup.append("SET LOCAL search_path = '';\n");
    // Rows are compared by their text too.
    setup.append("SET LOCAL extra_float_digits = 3;\n");
    setup.append(version >= 11_00_00 ? "SET LOCAL jit = off;\n" : "");
    execute(setup + MORE_MEMORY);
  }

  Toc toc() {
    return toc;
  }

  JobConnection connection() {
    return connection;
  }

  Session session() throws IOException {
    return connection.session();
  }

  void execute(String sql) throws IOException {
    connection.execute(sql);
  }

  /** The rows of a query, with empty text for NULL. */
  List<List<String>> rows(String query) throws IOException {
    return session().query(query).stream()
        .map(row -> row.stream().map(value -> Objects.toString(value, "")).toList())
        .toList();
  }

  /**
   * Runs what may call the user's own SQL, such as a condition or a check, under the search path
   * that it was written for. Otherwise the path is empty, so no name means an object of the user's.
   */
  void withUsersPath(Work work) throws IOException {
    execute("SET LOCAL search_path TO DEFAULT");
    work.run();
    execute("SET LOCAL search_path = ''");
  }

  /** Counts what follows FROM. */
  long count(String rows) throws IOException {
    return Long.parseLong(rows("SELECT pg_catalog.count(*) FROM " + rows).get(0).get(0));
  }

  /** Runs an UPDATE, and returns how many rows it changed. */
  long update(String sql) throws IOException {
    String counting = "WITH done AS (%s RETURNING 1) SELECT pg_catalog.count(*) FROM done";
    return Long.parseLong(rows(counting.formatted(sql)).get(0).get(0));
  }

  /** Makes a temporary table of a query's rows. */
  void keep(String table, String query) throws IOException {
    execute("CREATE TEMP TABLE %s ON COMMIT DROP AS %s; ANALYZE %1$s".formatted(table, query));
  }

  /** A raw name for people. */
  String display(String name) {
    return toc.encoding().display(Quoting.identifier(name));
  }

  String literal(String text) {
    return Snippets.literal(toc, text);
  }
}
