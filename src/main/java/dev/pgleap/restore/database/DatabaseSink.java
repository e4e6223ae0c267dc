package dev.pgleap.restore.database;

import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.RunSettings;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Work;
import dev.pgleap.restore.DataReader;
import dev.pgleap.restore.LargeObjectSql;
import dev.pgleap.restore.SqlSink;
import dev.pgleap.restore.adapt.Refusal;
import dev.pgleap.restore.adapt.Retries;
import dev.pgleap.restore.session.JobConnection;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sends statements and data to one connection, and carries on past errors as pg_restore does. */
final class DatabaseSink implements SqlSink {
  private static final int LARGE_OBJECT_WRITE_BYTES = 256 * 1024;

  private final RestoreContext context;
  private final JobConnection connection;
  private final TableLoader tableLoader;
  private @Nullable Step step;
  private int errors;
  private boolean definitionFailed;

  DatabaseSink(RestoreContext context, JobConnection connection, TableLoader tableLoader) {
    this.context = context;
    this.connection = connection;
    this.tableLoader = tableLoader;
  }

  /** Starts to count errors for a step. */
  void enter(Step step) {
    this.step = step;
    errors = 0;
    definitionFailed = false;
  }

  /** Whether the entry's own SQL failed, as opposed to the setting of its owner, say. */
  boolean definitionFailed() {
    return definitionFailed;
  }

  int errorsInEntry() {
    return errors;
  }

  /** Whether {@code --adapt} has left the step out, for want of something that came before. */
  boolean leavesOut(Step any) {
    Retries retries = context.retries();
    return retries != null && retries.leavesOut(any);
  }

  @Override
  public void definition(String sql) throws IOException {
    SqlError error = run(sql, true);
    if (error != null) {
      definitionFailed = true;
      reportQuery(error, sql);
    }
  }

  @Override
  public void statement(String sql) throws IOException {
    SqlError error = run(sql, false);
    if (error != null) {
      reportQuery(error, sql);
    }
  }

  @Override
  public void statement(String sql, String failure) throws IOException {
    SqlError error = run(sql, false);
    if (error != null) {
      report(failure, error, "");
    }
  }

  @Override
  public void switchUser(String sql, String user) throws IOException {
    String name = context.plan().toc().encoding().display(user);
    orFail(
        "could not set session user to \"" + name + '"',
        "restore as a superuser, into a server that has the role (see --create-roles)",
        () -> connection.execute(sql));
  }

  @Override
  public void begin(String scriptEnding) throws IOException {
    orFail("could not start database transaction", null, connection::begin);
  }

  @Override
  public void commit(String scriptEnding) throws IOException {
    orFail("could not commit database transaction", null, connection::commit);
  }

  @Override
  public void reconnect(String database) throws IOException {
    connection.reconnect(database);
    context.prepare(connection.session());
  }

  @Override
  public void rows(TocEntry data) throws IOException {
    if (data.copyStatement().isEmpty()) {
      load(data, () -> new InsertLoader(context, connection, this::reportQuery).load(data));
      return;
    }
    try {
      RunSettings settings = context.plan().settings();
      boolean mayGoOn =
          !settings.transactions().explicit() || settings.loading().salvage() || settings.adapts();
      load(data, () -> survivably(mayGoOn, () -> tableLoader.load(data)));
    } catch (SqlError e) {
      if (!tableLoader.copyStarted()) {
        reportQuery(e, data.copyStatement());
      } else if (context.data().retriesAfter(data, e)) {
        rows(data);
      } else if (!context.postponed().waitsAfter(data, e)) {
        report("COPY failed for table \"" + data.tag() + '"', e, "");
      }
    }
  }

  @Override
  public void largeObjects(TocEntry data) throws IOException {
    byte[] piece = new byte[LARGE_OBJECT_WRITE_BYTES];
    connection.atomically(
        () ->
            context
                .data()
                .forEachLargeObject(data, (oid, contents) -> writeObject(oid, contents, piece)));
  }

  @Override
  public int serverVersion() throws IOException {
    return connection.session().serverVersion();
  }

  /** Returns the server's refusal, unless {@code --adapt} has a remedy for it. */
  private @Nullable SqlError run(String sql, boolean isDefinition) throws IOException {
    Retries retries = context.retries();
    try {
      if (!sql.isBlank() && (step == null || !leavesOut(step))) {
        survivably(
            retries != null || !context.plan().settings().transactions().explicit(),
            () -> connection.execute(sql));
      }
      return null;
    } catch (SqlError e) {
      if (retries == null || step == null || definitionFailed) {
        return e;
      }
      Refusal refusal = new Refusal(sql, e, connection);
      return isDefinition && step instanceof Step.Define define
          ? retries.ofDefinition(define, refusal)
          : retries.ofStatement(step, refusal);
    }
  }

  private void load(TocEntry data, Work load) throws IOException {
    Retries retries = context.retries();
    if (retries == null) {
      load.run();
    } else {
      // INSERT data keeps the rows that the server took, and so cannot be sent again either.
      boolean repeatable =
          !context.data().session().forwardOnly() && !data.copyStatement().isEmpty();
      retries.load(data, repeatable, connection, load);
    }
  }

  private void writeObject(long oid, DataReader contents, byte[] piece) throws IOException {
    if (LargeObjectSql.createdByData(context.plan())) {
      String sql =
          LargeObjectSql.unlinkFirst(context.plan(), oid) + "SELECT " + LargeObjectSql.create(oid);
      orFail("could not create large object " + oid, null, () -> connection.execute(sql));
    }
    try {
      pour(contents, piece, connection.session().writeLargeObject(oid));
    } catch (SqlError e) {
      throw e.sqlState().equals(SqlError.UNDEFINED_OBJECT)
          ? e.fatal(
              "could not open large object " + oid,
              "its own entry creates it: select that too, and see the errors above")
          : e.fatal("could not write to large object " + oid, null);
    }
  }

  private void pour(DataReader contents, byte[] piece, Session.Sink object) throws IOException {
    for (int length; (length = contents.fill(piece, 0, piece.length)) > 0; ) {
      context.stop().check();
      object.write(piece, 0, length);
    }
    object.finish();
  }

  /** Keeps an error from spoiling an open transaction, where the restore may go on after it. */
  private void survivably(boolean mayGoOn, Work work) throws IOException {
    if (connection.inTransaction() && mayGoOn) {
      connection.atomically(work);
    } else {
      work.run();
    }
  }

  private void reportQuery(SqlError error, String sql) throws IOException {
    report("could not execute query", error, "Command was: " + sql);
  }

  private void report(String before, SqlError error, String after) throws IOException {
    errors++;
    context.errors().report(step, before, error, after);
  }

  private static void orFail(String failure, @Nullable String hint, Work work) throws IOException {
    try {
      work.run();
    } catch (SqlError e) {
      throw e.fatal(failure, hint);
    }
  }
}
