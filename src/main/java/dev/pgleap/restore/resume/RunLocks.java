package dev.pgleap.restore.resume;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import java.io.IOException;

/**
 * The advisory locks of a resumable restore: see formats/journal.md. Behind a pooler none may
 * outlast a transaction, since it would stay with a backend that others use.
 */
public final class RunLocks {
  private static final int RUN = 0x70676c70;
  private static final int BACKENDS = RUN + 1;
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final int FIRST_WITH_CONNECTION_CHECKS = 14_00_00;

  private final int target;
  private final boolean pooled;
  private final MessageListener messages;

  /** Keyed by the target's name, so that restores of other databases through -C do not clash. */
  RunLocks(String rawTargetName, boolean pooled, MessageListener messages) {
    target = rawTargetName.hashCode();
    this.pooled = pooled;
    this.messages = messages;
  }

  /**
   * Makes this the only run, for as long as the idle guard session lives. A pooled guard can only
   * look for another run, and the journal's key has to keep later ones apart.
   *
   * @return whether another run was in the way at first
   */
  boolean claim(Session guard) throws IOException {
    if (tryLock(guard, RUN)) {
      return false;
    }
    try {
      // A killed run's guard goes within moments; a live run keeps it.
      guard.execute("SET LOCAL lock_timeout = '3s'; " + lock(RUN));
      return true;
    } catch (SqlError e) {
      if (!e.sqlState().equals(LOCK_NOT_AVAILABLE)) {
        throw e;
      }
      throw new PgleapException(
          "another restore with --resume is running on this database",
          "let it finish; if its machine is gone, end the backend that pg_locks shows for advisory"
              + " lock class "
              + RUN,
          e);
    }
  }

  /** A killed client's backends may still be running, and may yet commit. */
  void awaitOldBackends(Session session) throws IOException {
    if (!tryLock(session, BACKENDS)) {
      messages.report(Message.note("waiting for the backends of the earlier restore to end"));
      session.execute(lock(BACKENDS));
    }
    if (!pooled) {
      session.execute(call("pg_advisory_unlock", BACKENDS));
    }
  }

  /** Marks a working session as one that the next run has to wait for. */
  public void enlist(Session session) throws IOException {
    if (pooled) {
      return;
    }
    session.execute(call("pg_advisory_lock_shared", BACKENDS));
    if (session.serverVersion() >= FIRST_WITH_CONNECTION_CHECKS) {
      try {
        session.execute("SET client_connection_check_interval = '1s'");
      } catch (SqlError notOnThisPlatform) {
        messages.report(Message.verbose("this server cannot notice a lost client mid-statement"));
      }
    }
  }

  /**
   * The SQL that starts each transaction of work: it does for it what {@link #enlist} could not.
   */
  public String transactionPrefix() {
    return pooled ? call("pg_advisory_xact_lock_shared", BACKENDS) + ";\n" : "";
  }

  private String lock(int lock) {
    return call(pooled ? "pg_advisory_xact_lock" : "pg_advisory_lock", lock);
  }

  private boolean tryLock(Session session, int lock) throws IOException {
    return session.isTrue(
        call(pooled ? "pg_try_advisory_xact_lock" : "pg_try_advisory_lock", lock));
  }

  private String call(String function, int lock) {
    return "SELECT pg_catalog." + function + "(" + lock + ", (" + target + ")::pg_catalog.int4)";
  }
}
