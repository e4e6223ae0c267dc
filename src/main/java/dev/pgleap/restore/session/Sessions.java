package dev.pgleap.restore.session;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Connector;
import dev.pgleap.db.Directness;
import dev.pgleap.db.LoginRefused;
import dev.pgleap.db.Session;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.progress.Stop;
import dev.pgleap.sql.Encoding;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The open sessions of one restore. Once it is stopped, whatever they run is cancelled. */
public final class Sessions implements AutoCloseable {
  private static final int FIRST_WITH_IDLE_TIMEOUT = 14_00_00;

  private final Connector connector;
  private final Encoding encoding;
  private final Set<Session> open = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String database;
  private volatile boolean pooled;
  private volatile boolean closed;

  public Sessions(Connector connector, Encoding encoding, Stop stop) {
    this.connector = connector;
    this.encoding = encoding;
    stop.spawn("canceller", () -> watch(stop));
  }

  /** Connects to the database that the restore is in by now. */
  public Session open() throws IOException {
    return open(database);
  }

  /** Connects to a database by its raw name, or to the one that the user named. */
  public Session open(@Nullable String name) throws IOException {
    Session session;
    try {
      session = connector.connect(name, encoding);
    } catch (PgleapException e) {
      boolean notCreated =
          name != null
              && e.getCause() instanceof IOException why
              && LoginRefused.is(why, LoginRefused.NO_SUCH_DATABASE);
      String hint =
          notCreated ? "-C could not create it: mend the error above" : e.hint().orElse(null);
      throw new KnownFailure(
          Cause.CONNECTION_FAILED, String.valueOf(e.getMessage()), hint, e.getCause());
    }
    open.add(session);
    if (!Directness.isProven(session)) {
      pooled = true;
    } else if (session.serverVersion() >= FIRST_WITH_IDLE_TIMEOUT) {
      // Sessions wait while data is verified, found or downloaded, and while other jobs work.
      session.execute("SET idle_session_timeout = 0");
    }
    return session;
  }

  /**
   * Whether each transaction may run on another backend, which other clients use in between. A
   * setting or lock that outlasts a transaction would then be theirs, and a session can outlive a
   * crash of the server.
   */
  public boolean arePooled() {
    return pooled;
  }

  /** Connects to another database, where all later sessions go too. */
  public Session moveTo(String name) throws IOException {
    Session session = open(name);
    database = name;
    return session;
  }

  /** A session for cleaning up, which a stop does not cancel; the caller closes it. */
  Session openUnwatched() throws IOException {
    return connector.connect(database, encoding);
  }

  public void close(Session session) {
    if (open.remove(session)) {
      session.close();
    }
  }

  @Override
  public void close() {
    closed = true;
    open.forEach(this::close);
  }

  /** Cancels again and again, because a request that arrives between two statements is lost. */
  private void watch(Stop stop) {
    while (!closed) {
      LockSupport.parkNanos(Stop.POLL_MILLIS * 1_000_000L);
      if (stop.isRequested()) {
        open.forEach(Session::cancel);
      }
    }
  }
}
