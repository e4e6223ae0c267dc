package dev.pgleap.restore;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Server;

/**
 * Holds a restore at a chosen point. An archive calls {@code gate('name')} in a constraint or an
 * index, and that waits for as long as the test keeps the gate of that name shut.
 */
final class Gate implements AutoCloseable {
  /** Roles are the one thing that all databases of a server can see, new ones included. */
  static final String FUNCTION =
      """
      CREATE FUNCTION public.is_shut(name text) RETURNS boolean LANGUAGE plpgsql VOLATILE AS
        $$BEGIN RETURN EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolname = 'gate_' || name); END$$;
      CREATE FUNCTION public.gate(name text, anything int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS
        $$BEGIN
          WHILE public.is_shut(name) LOOP PERFORM pg_catalog.pg_sleep(0.02); END LOOP;
          RETURN true;
        END$$;
      """;

  private static final String WAITING = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";

  private final Database admin;
  private final String name;

  Gate(Server server, String name) {
    admin = server.database("postgres");
    this.name = name;
    admin.execute("CREATE ROLE gate_" + name);
  }

  void awaitArrival() {
    admin.await("EXISTS (SELECT " + WAITING + ")");
  }

  void terminateWhoWaits() {
    admin.await("count(pg_terminate_backend(pid)) > 0 " + WAITING);
  }

  @Override
  public void close() {
    open();
  }

  void open() {
    admin.execute("DROP ROLE IF EXISTS gate_" + name);
  }
}
