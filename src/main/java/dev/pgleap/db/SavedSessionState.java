package dev.pgleap.db;

import static java.util.Objects.requireNonNull;

import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of a borrowed session: who it is, its settings and its advisory locks. Only
 * what has changed is put back, because {@code RESET ALL} would also wipe the owner's custom
 * settings, which no catalog lists.
 */
final class SavedSessionState {
  private static final String IDENTITY =
      "SELECT session_user, pg_catalog.current_setting('role'),"
          + " pg_catalog.current_setting('client_encoding')";

  /** What a SET has given a value; all other settings are as RESET leaves them. */
  private static final String SET_IN_SESSION =
      "SELECT name, setting FROM pg_catalog.pg_settings WHERE source = 'session' AND name NOT IN"
          + " ('transaction_isolation', 'transaction_read_only', 'transaction_deferrable')";

  /** Each advisory lock, as the call that releases it. */
  private static final String UNLOCK_CALLS =
      """
      SELECT pg_catalog.format('pg_catalog.pg_advisory_unlock%s(%s)',
          CASE mode WHEN 'ShareLock' THEN '_shared' END,
          CASE objsubid
            WHEN 1 THEN pg_catalog.format('%L::int8', (classid::int8 << 32) | objid::int8)
            ELSE pg_catalog.format('%L::int4, %L::int4', classid::int4, objid::int4) END)
      FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid()
      """;

  private final String sessionUser;
  private final String role;
  private final String clientEncoding;
  private final Map<String, String> settings;
  private final List<List<@Nullable String>> unlockCalls;

  SavedSessionState(Session session) throws IOException {
    List<@Nullable String> identity = session.query(IDENTITY).get(0);
    sessionUser = requireNonNull(identity.get(0));
    role = requireNonNull(identity.get(1));
    clientEncoding = requireNonNull(identity.get(2));
    settings = settingsOf(session);
    unlockCalls = session.query(UNLOCK_CALLS);
  }

  /** A literal that means the same whatever standard_conforming_strings is. */
  static String literal(String raw) {
    return "E" + Quoting.literal(raw, Encoding.UTF8, false);
  }

  void restore(Session session) throws IOException {
    // First, since the saved names and values are in this encoding.
    set(session, "client_encoding", clientEncoding);
    if (!sessionUser.equals(session.value(IDENTITY))) {
      set(session, "session_authorization", sessionUser);
    }
    set(session, "role", role);
    releaseNewLocks(session);

    Map<String, String> now = settingsOf(session);
    for (String name : now.keySet()) {
      if (!settings.containsKey(name)) {
        session.execute("RESET " + Quoting.identifier(name));
      }
    }
    for (Map.Entry<String, String> saved : settings.entrySet()) {
      if (!saved.getValue().equals(now.get(saved.getKey()))) {
        set(session, saved.getKey(), saved.getValue());
      }
    }
  }

  private void releaseNewLocks(Session session) throws IOException {
    // A lock that was taken twice must be released twice.
    boolean released = true;
    while (released) {
      released = false;
      for (List<@Nullable String> call : session.query(UNLOCK_CALLS)) {
        if (!unlockCalls.contains(call)) {
          released |= session.isTrue("SELECT " + call.get(0));
        }
      }
    }
  }

  private static Map<String, String> settingsOf(Session session) throws IOException {
    Map<String, String> settings = new HashMap<>();
    for (List<@Nullable String> row : session.query(SET_IN_SESSION)) {
      settings.put(requireNonNull(row.get(0)), requireNonNull(row.get(1)));
    }
    return settings;
  }

  private static void set(Session session, String name, String value) throws IOException {
    session.execute(
        "SELECT pg_catalog.set_config(" + literal(name) + ", " + literal(value) + ", false)");
  }
}
