package dev.pgleap.restore.session;

import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.progress.Stop;
import dev.pgleap.progress.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A job's session, and whether it is inside a transaction. {@link Sessions} closes it. */
public final class JobConnection {
  private final Sessions sessions;
  private final Stop stop;
  private final List<Runnable> awaitingCommit = new ArrayList<>();
  private Session session;
  private boolean inTransaction;

  public JobConnection(Sessions sessions, Stop stop, Session session) {
    this.sessions = sessions;
    this.stop = stop;
    this.session = session;
  }

  /** The session, unless the restore has been stopped. */
  public Session session() throws IOException {
    stop.check();
    return session;
  }

  public void execute(String sql) throws IOException {
    session().execute(sql);
  }

  /** Whether a query gives true. A refusal counts as false, and spoils no open transaction. */
  public boolean confirms(String query) throws IOException {
    try {
      return session()
          .isTrue(inTransaction ? "SAVEPOINT pgleap; " + query + "; RELEASE pgleap" : query);
    } catch (SqlError refusal) {
      if (inTransaction) {
        rollBack("ROLLBACK TO pgleap; RELEASE pgleap", refusal);
      }
      return false;
    }
  }

  public boolean inTransaction() {
    return inTransaction;
  }

  public void begin() throws IOException {
    execute("BEGIN");
    inTransaction = true;
  }

  public void commit() throws IOException {
    inTransaction = false;
    commitOn(session());
  }

  /** Runs the action once the work so far is committed, and never if that is rolled back. */
  void afterCommit(Runnable action) {
    if (inTransaction) {
      awaitingCommit.add(action);
    } else {
      action.run();
    }
  }

  /** Does all of the work or none: in a transaction, or under a savepoint if one is open. */
  public void atomically(Work work) throws IOException {
    boolean nested = inTransaction;
    execute(nested ? "SAVEPOINT pgleap" : "BEGIN");
    inTransaction = true;
    int earlierActions = awaitingCommit.size();
    try {
      work.run();
    } catch (IOException | RuntimeException e) {
      awaitingCommit.subList(earlierActions, awaitingCommit.size()).clear();
      rollBack(nested ? "ROLLBACK TO pgleap; RELEASE pgleap" : "ROLLBACK", e);
      throw e;
    } finally {
      inTransaction = nested;
    }
    // Even if a stop came meanwhile.
    if (nested) {
      session.execute("RELEASE pgleap");
    } else {
      commitOn(session);
    }
  }

  public void reconnect(String database) throws IOException {
    sessions.close(session);
    session = sessions.moveTo(database);
  }

  private void commitOn(Session open) throws IOException {
    try {
      open.execute("COMMIT");
      awaitingCommit.forEach(Runnable::run);
    } finally {
      awaitingCommit.clear();
    }
  }

  /** A refusal can be carried on from only if its rollback worked. */
  private void rollBack(String sql, Exception reason) throws IOException {
    try {
      session.execute(sql);
    } catch (IOException lost) {
      if (reason instanceof SqlError) {
        stop.because(lost);
        stop.check();
      }
      reason.addSuppressed(lost);
    }
  }
}
