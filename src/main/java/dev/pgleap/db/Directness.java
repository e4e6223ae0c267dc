package dev.pgleap.db;

import java.io.IOException;

/** Tells a connection to a backend from one to a pooler, where each transaction may get another. */
public final class Directness {
  private Directness() {}

  /** A backend announces its own process ID at login. A pooler has to make one up. */
  public static boolean isProven(Session session) throws IOException {
    try {
      return session instanceof WireSession wire
          && session.isTrue("SELECT pg_catalog.pg_backend_pid() = " + wire.announcedProcessId());
    } catch (SqlError notAllowed) {
      return false;
    }
  }
}
