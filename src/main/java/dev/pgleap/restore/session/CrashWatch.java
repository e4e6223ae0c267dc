package dev.pgleap.restore.session;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.Session;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Notices a server crash that a pooled session has outlived, where it may have undone commits:
 * those to unlogged relations, or any if the server does not wait for the disk.
 */
public final class CrashWatch {
  /** Crash recovery resets the statistics, also where the postmaster lives on. */
  private static final String LAST_RESET =
      "SELECT pg_catalog.date_part('epoch', pg_catalog.pg_stat_get_bgwriter_stat_reset_time())"
          + "::pg_catalog.int8";

  private final Plan plan;
  private final @Nullable String resetAtStart;

  /** Starts to watch, before the restore's first change. */
  public CrashWatch(Plan plan, Sessions sessions, Session session) throws IOException {
    this.plan = plan;
    resetAtStart = sessions.arePooled() && isAtRisk(plan, session) ? lastReset(session) : null;
  }

  /** Throws if the server has crashed since. The session must be outside a transaction. */
  public void check(Session session) throws IOException {
    String reset = resetAtStart == null ? null : lastReset(session);
    if (reset != null && !reset.equals(resetAtStart)) {
      throw new PgleapException(
          "the server seems to have crashed during the restore, as its statistics were reset; a"
              + " crash empties unlogged tables and undoes asynchronous commits",
          plan.settings().resumes()
              ? "run the same command again"
              : "see the server's log, and after a crash restore again");
    }
  }

  private static boolean isAtRisk(Plan plan, Session session) throws IOException {
    return plan.toc().entries().stream()
            .anyMatch(entry -> entry.definition().startsWith("CREATE UNLOGGED "))
        || "off".equals(session.value("SHOW synchronous_commit"))
        || hasUnloggedRelations(session);
  }

  /** An archive without definitions does not tell which of its tables are unlogged. */
  private static boolean hasUnloggedRelations(Session session) throws IOException {
    try {
      return session.isTrue(
          "SELECT true FROM pg_catalog.pg_class WHERE relpersistence = 'u' LIMIT 1");
    } catch (SqlError notAllowed) {
      return true;
    }
  }

  private static @Nullable String lastReset(Session session) throws IOException {
    try {
      return session.value(LAST_RESET);
    } catch (SqlError notAllowed) {
      return null;
    }
  }
}
