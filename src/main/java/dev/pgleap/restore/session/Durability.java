package dev.pgleap.restore.session;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.db.Session;
import dev.pgleap.plan.step.Plan;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Lets commits return before they reach the disk, and makes up for that at the end: one waiting
 * commit flushes all the WAL before it, whichever session wrote it. Behind a pooler every commit
 * waits, as the server is set to.
 */
public final class Durability {
  /** A commit that wrote no WAL flushes nothing. This writes some, and leaves nothing behind. */
  private static final String WRITE_WAL = "SELECT pg_catalog.lo_unlink(pg_catalog.lo_create(0))";

  private static final String SETTING_IF_FLUSHABLE =
      """
      SELECT pg_catalog.current_setting('synchronous_commit')
      WHERE pg_catalog.current_setting('transaction_read_only') = 'off'
        AND pg_catalog.has_function_privilege('pg_catalog.lo_create(oid)', 'EXECUTE')
        AND pg_catalog.has_function_privilege('pg_catalog.lo_unlink(oid)', 'EXECUTE')
      """;

  private final Plan plan;
  private final Sessions sessions;

  /** The server's own synchronous_commit, for as long as a flush is owed. */
  private volatile @Nullable String original;

  public Durability(Plan plan, Sessions sessions) {
    this.plan = plan;
    this.sessions = sessions;
  }

  public void relax(Session session) throws IOException {
    if (plan.settings().transactions().single() || sessions.arePooled()) {
      return;
    }
    String setting = session.value(SETTING_IF_FLUSHABLE);
    if (setting != null) {
      original = setting;
      session.execute("SET synchronous_commit = off");
    }
  }

  /**
   * Takes a direct session that has lived through the restore, which proves that the server has
   * too.
   */
  public void flush(Session session) throws IOException {
    String setting = original;
    if (setting != null) {
      // As the user whose privileges were checked, and even if -C made a read-only database.
      session.execute(
          "SET TRANSACTION READ WRITE; "
              + (plan.settings().identity().switchesUser() ? "RESET SESSION AUTHORIZATION; " : "")
              + (plan.settings().identity().role() != null ? "RESET ROLE; " : "")
              + ("SET synchronous_commit = " + plan.toc().literal(setting) + "; ")
              + WRITE_WAL);
      original = null;
    }
  }

  /** After a failure the restore's own sessions may be lost, or stuck in a transaction. */
  public void flushAfterFailure(MessageListener messages) {
    if (original == null) {
      return;
    }
    try (Session session = sessions.openUnwatched()) {
      flush(session);
    } catch (IOException e) {
      messages.report(
          Message.warning(
              "the last commits could not be flushed, so a server crash may have undone them",
              null));
    }
  }
}
